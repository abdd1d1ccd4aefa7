import { dirname, join } from 'node:path';
import which from 'which';
import type { Env } from './environment';
import { readText } from './read-text';

const PUBLIC_REGISTRIES = `registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com jsr.io npm.jsr.io nodejs.org
  pypi.org files.pythonhosted.org index.crates.io static.crates.io proxy.golang.org sum.golang.org
  repo.maven.apache.org repo1.maven.org plugins.gradle.org services.gradle.org rubygems.org index.rubygems.org
  repo.packagist.org api.nuget.org`.split(/\s+/);

const REGISTRY_VARIABLE =
  /^((npm|pnpm|bun)_config_.*registry|yarn_(npm_)?registry.*|corepack_npm_registry|(pip|uv)_.*index.*|goproxy|cargo_registries_.*_index)$/i;
const REGISTRY_LINE = /registry|index|mirror|goproxy|^\s*<?url\b|^\s+https?:/i;
const COMMENT = /^\s*([#;]|<!--)/;

const NPM_CREDENTIAL =
  /^[^=]*(_auth|_authToken|_password|\bkey|\botp)\s*=\s*(?!["']?\$\{\w+\??\}["']?\s*$)\S|:\/\/[^\s/]*@/i;
const NPM_UNUSABLE = /^[^=]*(_auth|_authToken|_password|\bkey|\botp|\bproxy)\s*=/i;

export const linesOf = (text: string): string[] => text.split(/\r\n?|\n/);
const variable = (env: Env, name: string): string | undefined => env[name] ?? env[name.toUpperCase()];

export const userNpmrc = (home: string, env: Env): string =>
  variable(env, 'npm_config_userconfig') ?? join(home, '.npmrc');

/** The files in which the user sets up package managers. */
export function registrySettings(home: string, env: Env): string[] {
  const config = env.XDG_CONFIG_HOME ?? join(home, '.config');
  const node = which.sync('node', { path: env.PATH, nothrow: true });
  return [
    userNpmrc(home, env),
    variable(env, 'npm_config_globalconfig') ?? (node ? join(dirname(node), '../etc/npmrc') : ''),
    ...['.yarnrc', '.yarnrc.yml', '.bunfig.toml', '.pip/pip.conf', '.m2/settings.xml'].map((path) => join(home, path)),
    ...['pnpm/rc', 'pip/pip.conf', 'uv/uv.toml', 'go/env'].map((path) => join(config, path)),
    join(env.CARGO_HOME ?? join(home, '.cargo'), 'config.toml'),
    env.PIP_CONFIG_FILE ?? '',
    '/etc/npmrc',
    '/etc/pip.conf',
  ];
}

/** The public registries and those in the user's own settings. A repository's settings cannot add a host. */
export function registryHosts(home: string, env: Env): string[] {
  const files = registrySettings(home, env);
  const settings = [
    ...files.flatMap((file) => linesOf(readText(file))).filter((it) => REGISTRY_LINE.test(it) && !COMMENT.test(it)),
    ...Object.entries(env).flatMap(([name, value]) => (REGISTRY_VARIABLE.test(name) ? [value] : [])),
  ];
  const urls = settings.join('\n').matchAll(/https?:\/\/(?:[^\s/]*@)?([\w.-]+)/gi);
  return [...PUBLIC_REGISTRIES, ...Array.from(urls, ([, host = '']) => host)];
}

export function holdsNpmCredentials(file: string): boolean {
  return linesOf(readText(file)).some((line) => NPM_CREDENTIAL.test(line));
}

/** The settings in these files, the later ones winning, with no credential and no proxy but the sandbox's own. */
export function npmSettingsWithoutCredentials(files: string[]): string {
  return files
    .flatMap((file) => linesOf(readText(file)))
    .filter((line) => !COMMENT.test(line) && !NPM_UNUSABLE.test(line))
    .map((line) => line.replace(/:\/\/[^\s/]*@/, '://'))
    .join('\n');
}

export function npmCacheOf(home: string, env: Env): string | undefined {
  const saved = /^\s*cache\s*=\s*"?(.+?)"?\s*$/m.exec(readText(userNpmrc(home, env)))?.[1];
  return (variable(env, 'npm_config_cache') ?? saved)?.replace(/^(~|\$\{HOME\})(?=\/)/, () => home);
}
