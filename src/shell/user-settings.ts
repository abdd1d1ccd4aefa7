import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { SecretValue } from '../base/redaction/redaction';
import { readText } from '../base/storage/read-text';
import type { Env } from './environment';
import { loginValuesIn } from './network/logins';
import type { Project } from './project';
import { within } from './sandbox/paths';

/** One of the files in which the user sets up their tools. */
export interface SettingsFile {
  path: string;
  text: string;
  /** Only a package manager's settings can name a registry. Files of one tool share theirs. */
  tool: 'npm' | 'cargo' | 'other_packages' | 'netrc' | 'git' | 'other';
}

const GIT_FILE = /^\s*(?:path|excludesfile|attributesfile)\s*=\s*"?([^"\r\n]+)/gim;
const LOCAL_PATH =
  /(?:\b(?:cafile|cert|cainfo|httpsCaFilePath|prefix|find-links|nodedir|hookspath|templatedir)["']?\s*[=: ]\s*["']?|file:\/\/)((?:~|\$\{HOME\})?\/[^\s"'<]+)/gi;
const CACHE_PATH =
  /\b(?:cache|cache-dir|cache-folder|cacheFolder|globalFolder|store-dir|storeDir|localRepository|GOMODCACHE|GOCACHE)["']?\s*[=:> ]\s*["']?((?:~|\$\{HOME\})?\/[^\s"'<]+)/gi;

const expand = (path: string, home: string): string => path.trim().replace(/^(~|\$\{HOME\})(?=\/)/, () => home);

export function readUserSettings(env: Env): SettingsFile[] {
  const home = env.HOME ?? homedir();
  const config = env.XDG_CONFIG_HOME ?? join(home, '.config');
  const npm = (name: string): string | undefined =>
    env[`npm_config_${name}`] ?? env[`NPM_CONFIG_${name.toUpperCase()}`];
  const besideNode = (env.PATH ?? '')
    .split(':')
    .filter((it) => it.startsWith('/'))
    .map((it) => join(it, '../etc/npmrc'));
  const paths: Record<SettingsFile['tool'], (string | undefined)[]> = {
    npm: [npm('userconfig') ?? join(home, '.npmrc'), npm('globalconfig'), ...besideNode, ...within(config, 'pnpm/rc')],
    cargo: within(env.CARGO_HOME ?? join(home, '.cargo'), 'config config.toml credentials credentials.toml'),
    other_packages: [
      ...within(home, '.yarnrc .yarnrc.yml .bunfig.toml .pip/pip.conf .m2/settings.xml .gemrc .bundle/config .condarc'),
      ...within(config, 'pnpm/config.yaml pip/pip.conf uv/uv.toml go/env pypoetry/config.toml'),
      ...within(home, 'Library/Preferences/pnpm/rc'),
      ...within(env.GRADLE_USER_HOME ?? join(home, '.gradle'), 'gradle.properties init.gradle'),
      ...[env.PIP_CONFIG_FILE, '/etc/pip.conf'],
    ],
    netrc: [env.NETRC ?? join(home, '.netrc')],
    git: [env.GIT_CONFIG_GLOBAL ?? join(home, '.gitconfig'), ...within(config, 'git/config git/ignore git/attributes')],
    other: [
      ...within(home, '.tool-versions .nvmrc .python-version .editorconfig .m2/toolchains.xml'),
      join(config, 'mise/config.toml'),
    ],
  };

  const files = new Map<string, SettingsFile>();
  function add(path: string, tool: SettingsFile['tool']): void {
    const text = files.has(path) ? '' : readText(path);
    if (text) files.set(path, { path, text, tool });
    for (const [, named = ''] of tool === 'git' ? text.matchAll(GIT_FILE) : [])
      add(resolve(dirname(path), expand(named, home)), tool);
  }
  for (const [tool, list] of Object.entries(paths))
    for (const path of list) if (path) add(path, tool as SettingsFile['tool']);
  return [...files.values()];
}

/** The files and folders that the settings send a tool to. */
export function pathsNamedIn(files: SettingsFile[], home: string): { tools: string[]; caches: string[] } {
  const find = (pattern: RegExp): string[] =>
    files.flatMap(({ text }) => Array.from(text.matchAll(pattern), ([, path = '']) => expand(path, home)));
  return { tools: find(LOCAL_PATH), caches: find(CACHE_PATH) };
}

export const isPackageSettings = (file: string): boolean => /^\.(npmrc|yarnrc|yarnrc\.yml)$/.test(basename(file));

/** The logins in the user's settings and remotes, to redact. `git remote -v` can print them outside the sandbox. */
export function savedLogins(env: Env, projects: readonly Project[]): SecretValue[] {
  const remotes = projects.flatMap(({ repository }) =>
    repository ? readText(join(repository.commonDir, 'config')) : [],
  );
  return loginValuesIn([...readUserSettings(env).map(({ text }) => text), ...remotes]);
}
