import { unescape } from 'node:querystring';
import type { SecretValue } from '../../base/redaction/redaction';
import { secretValuesIn } from '../../base/redaction/values';
import type { Env } from '../environment';
import { isPublicRegistry, linesOf, loginOrigin, originsIn, registriesIn, registryVariables } from './registries';

const IN_URL = /(https?:\/\/(?:[^\s:@/]*:)?)([^\s/]+)(?=@[\w.-])/gi;
const ASSIGNED =
  /((?:token|passw(?:or)?d|passphrase|secret|_auth|authident|extraheader|api_?key|^\s*key|^BUNDLE_(?!MIRROR__(?:https?|all):|BUILD__\w+: "--)\w+__\w+)["']?(?:[ \t]*[=:>][ \t]*|[ \t]+(?="))["']?)([^\s"'<=:][^"'<\r\n]*)/gi;
const NETRC = /\b(machine|password)(\s+)(\S+)/g;
const VARIABLE = /^\$\{?(?:env\.)?(\w+)(?:\?|:?-[^}]*)?\}?$/;
const LOGIN_VARIABLE =
  /^(cargo_registries_.*_token|yarn_npm_auth_(token|ident)|uv_index_.*_password|npm_config_.*_(auth|authtoken)|corepack_npm_token)$/i;
const LOGIN_LINE = /^[^=[]*(token|passw|secret|auth|extraheader)\w*["']?\s*[=:]|https?:\/\/[^\s/]*@/i;

export const PLACEHOLDER = 'maskedlogin';

interface Login {
  placeholder: string;
  value: string;
  origins: Set<string>;
}

/**
 * Commands get the user's settings with a placeholder for each login. On the way out of the sandbox the real value takes
 * its place, and only for the registry that it belongs to.
 */
export interface Logins {
  /** `registries` are those that a login belongs to if its own line names none. */
  mask(text: string, registries?: string[]): string;
  maskNetrc(text: string): string;
  /** Placeholders for the variables that hold a login, of which masked settings may name more. */
  variables(): Env;
  origins(): string[];
  /** The header with the real login in it, if it has a placeholder that belongs to the origin. */
  unmask(authorization: string, origin: string): string | undefined;
}

/** Swaps registry logins for placeholders, and back. `known` are the user's registries, some of which may be plain http. */
export function createLogins(env: Env, known: readonly string[]): Logins {
  const logins = new Map<string, Login>();
  const variables: Env = {};

  function placeholderFor(value: string, origins: string[]): string {
    const login = logins.get(value) ?? { placeholder: `${PLACEHOLDER}${logins.size}x`, value, origins: new Set() };
    logins.set(value, login);
    for (const origin of origins) login.origins.add(origin);
    return login.placeholder;
  }

  function hide(given: string, origins: string[], coding: 'none' | 'url' | 'base64' = 'none'): string {
    const name = VARIABLE.exec(given)?.[1];
    const value = name === undefined ? given : env[name];
    if (!value || /^(true|false)$/i.test(value)) return given;
    const masked =
      coding === 'base64'
        ? btoa(placeholderFor(Buffer.from(value, 'base64').toString(), origins))
        : placeholderFor(coding === 'url' ? unescape(value) : value, origins);
    if (name !== undefined) variables[name] = masked;
    return name === undefined ? masked : given;
  }

  function mask(text: string, registries = registriesIn(text, known)): string {
    const own = registries.filter((origin) => !isPublicRegistry(origin));
    return text.replace(/[^\r\n]+/g, (line) => {
      const named = loginOrigin(line, [...registries, ...known]) ?? originsIn(line)[0];
      const origins = named ? [named] : own.length > 0 ? own : registries;
      return line
        .replace(IN_URL, (_, start: string, value: string) => start + hide(value, origins, 'url'))
        .replace(ASSIGNED, (_, start: string, value: string) => {
          return start + hide(value.trimEnd(), origins, /(^|:)_password/.test(line) ? 'base64' : 'none');
        });
    });
  }

  const inVariables = registryVariables(env).flatMap(([, value]) => originsIn(value));
  for (const [name, value] of registryVariables(env)) variables[name] = mask(value, []);
  for (const name of Object.keys(env).filter((it) => LOGIN_VARIABLE.test(it)))
    hide(`$${name}`, inVariables.length > 0 ? inVariables : known.filter((origin) => !isPublicRegistry(origin)));

  return {
    mask,
    maskNetrc(text) {
      let machine = '';
      return text.replace(NETRC, (all, word: string, gap: string, value: string) => {
        if (word === 'machine') machine = value;
        const origins = known.filter((origin) => new URL(origin).hostname === machine);
        return word === 'machine' ? all : word + gap + placeholderFor(value, origins);
      });
    },
    variables: () => variables,
    origins: () => [...new Set([...logins.values()].flatMap(({ origins }) => [...origins]))],
    unmask(authorization, origin) {
      const [, basic] = /^Basic (\S+)$/i.exec(authorization) ?? [];
      const decoded = Buffer.from(basic ?? '', 'base64').toString();
      const base64 = (text: string): string => Buffer.from(text).toString('base64');
      for (const { placeholder, value, origins } of logins.values()) {
        if (!origins.has(origin)) continue;
        if (decoded.includes(placeholder)) return `Basic ${base64(decoded.replace(placeholder, () => value))}`;
        if (basic === placeholder && value.includes(':')) return `Basic ${base64(value)}`;
        if (authorization.includes(placeholder)) return authorization.replace(placeholder, () => value);
      }
      return undefined;
    },
  };
}

/** For logins that no command may use, such as git's. */
export const withoutLogins = (text: string): string => text.replace(IN_URL, '$1masked').replace(ASSIGNED, '$1masked');

/** The logins in these settings files, to redact. */
export function loginValuesIn(settings: readonly string[]): SecretValue[] {
  const lines = settings.flatMap((text) => linesOf(text.replace(/<(\w+)>([^<\n]*)<\/\1>/g, '\n$1=$2\n')));
  return secretValuesIn(lines.filter((line) => LOGIN_LINE.test(line)).join('\n'));
}
