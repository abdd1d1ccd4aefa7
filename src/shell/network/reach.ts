import { join } from 'node:path';
import { readText } from '../../base/storage/read-text';
import { type Env, withoutCredentials } from '../environment';
import { words } from '../sandbox/paths';
import type { Rules } from '../session/session-protocol';
import type { Openings } from '../types';
import type { SettingsFile } from '../user-settings';
import { createLogins, type Logins, withoutLogins } from './logins';
import { originsIn, PUBLIC_REGISTRIES, registriesIn, registryVariables } from './registries';

const PROXY_VARIABLE = /^(https?|all|no|npm_config_(https_)?|yarn_https?)_?proxy$/i;
const OWN_PROXY = /^\s*(https?-)?proxy\b.*$/gim;

/** What a command may reach, and the user's settings as it gets them. */
export interface Network {
  hosts: string[];
  logins: Logins;
  settings: SettingsFile[];
  env: Env;
  /** Some of it can be reached only by a program that is told of a proxy. */
  needsProxy: boolean;
}

/** The public registries and those in the user's own settings. A repository's settings cannot add one. */
export function userRegistries(settings: SettingsFile[], env: Env): string[] {
  const inVariables = registryVariables(env).flatMap(([, value]) => originsIn(value));
  const texts = settings
    .filter(({ tool }) => ['npm', 'cargo', 'other_packages'].includes(tool))
    .map(({ text }) => text);
  return [...new Set([...inVariables, ...registriesIn(texts.join('\n'), inVariables)])];
}

export function networkFor(rules: Rules, openings: Openings, given: SettingsFile[], tops: readonly string[]): Network {
  const { env } = rules;
  const registries = userRegistries(given, env);
  const logins = createLogins({ ...rules.loginVariables, ...env }, registries);

  function masked({ text, tool }: SettingsFile): string {
    if (tool === 'netrc') return logins.maskNetrc(text);
    if (tool === 'git' || tool === 'other') return withoutLogins(text);
    const family = tool === 'cargo' ? given.filter((it) => it.tool === tool).map((it) => it.text) : [text];
    // The sandbox's own proxy leads on to the user's.
    return logins.mask(text, registriesIn(family.join('\n'), registries)).replace(OWN_PROXY, '');
  }
  const settings = given.map((file) => ({ ...file, text: masked(file) }));
  // A project's settings can name a variable that holds a login, or hold one and be hidden for it.
  for (const top of tops) for (const name of words('.npmrc .yarnrc.yml')) logins.mask(readText(join(top, name)));

  const local = [...openings.ports, ...rules.agentPorts].map((port) => `localhost:${port}`);
  const own = [...registries.map((origin) => new URL(origin).host), ...rules.hosts].map(loopbackByName);
  const hosts = [...PUBLIC_REGISTRIES, ...own, ...local];
  const passed = Object.entries(withoutCredentials(env)).filter(([name]) => !PROXY_VARIABLE.test(name));
  return {
    hosts,
    logins,
    settings,
    env: { ...Object.fromEntries(passed), ...logins.variables() },
    needsProxy:
      Object.keys(env).some((name) => /^https?_proxy$/i.test(name)) || own.some((it) => /^(\d+\.){3}|^\[/.test(it)),
  };
}

const loopbackByName = (host: string): string => host.replace(/^(127(\.\d+){3}|\[::1\])(?=:|$)/, 'localhost');

export function proxyEnv(url: string): Env {
  const local = 'localhost,127.0.0.1,::1';
  return { HTTP_PROXY: url, HTTPS_PROXY: url, http_proxy: url, https_proxy: url, NO_PROXY: local, no_proxy: local };
}
