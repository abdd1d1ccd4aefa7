import type { Env } from '../environment';

export const PUBLIC_REGISTRIES = `registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com jsr.io npm.jsr.io nodejs.org
  pypi.org files.pythonhosted.org index.crates.io static.crates.io proxy.golang.org sum.golang.org
  repo.maven.apache.org repo1.maven.org plugins.gradle.org services.gradle.org rubygems.org index.rubygems.org
  repo.packagist.org api.nuget.org`.split(/\s+/);

const REGISTRY_VARIABLE =
  /^((npm|pnpm|bun)_config_.*registry|yarn_(npm_)?registry.*|corepack_npm_registry|(pip|uv)_.*index.*|goproxy|cargo_registries_.*_index)$/i;
const REGISTRY_LINE = /registry|index|mirror|goproxy|repo\w*url|^\s*<?url\b|^\s+https?:/i;
const COMMENT = /^\s*([#;]|<!--)/;
/** How npm and Yarn name a registry that they have a login for. */
const WITHOUT_SCHEME = /^\s*["']?\/\/([\w.-]+(?::\d+)?)[/"':]/;

export const linesOf = (text: string): string[] => text.split(/\r\n?|\n/);

export const registryVariables = (env: Env): [string, string][] =>
  Object.entries(env).filter(([name]) => REGISTRY_VARIABLE.test(name));

/** The origins of the addresses in a text, such as `https://npm.example.com`. */
export function originsIn(text: string): string[] {
  return Array.from(text.matchAll(/(https?:\/\/)(?:[^\s/]*@)?([\w.-]+(?::\d+)?)/gi), ([, scheme = '', host = '']) =>
    URL.canParse(scheme + host) ? [new URL(scheme + host).origin] : [],
  ).flat();
}

/** The registry that a line is a login for. It is taken for https, unless it is `known` to be plain. */
export function loginOrigin(line: string, known: readonly string[]): string | undefined {
  const host = WITHOUT_SCHEME.exec(line)?.[1];
  return host && (known.find((origin) => origin === `http://${host}`) ?? originsIn(`https://${host}`)[0]);
}

/** The registries that a package manager's settings name. */
export function registriesIn(text: string, known: readonly string[] = []): string[] {
  const lines = linesOf(text).filter((line) => !COMMENT.test(line));
  const named = originsIn(lines.filter((line) => REGISTRY_LINE.test(line)).join('\n'));
  return [...new Set([...named, ...lines.flatMap((line) => loginOrigin(line, [...named, ...known]) ?? [])])];
}

export const isPublicRegistry = (origin: string): boolean => PUBLIC_REGISTRIES.includes(new URL(origin).hostname);
