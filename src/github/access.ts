import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { cleanKey, isSafeAddress, isWellFormedKey } from '../base/connections/endpoint';
import { Failure } from '../base/failure';
import { findProgram } from '../base/git';

const TOKEN_VARIABLES = ['GH_TOKEN', 'GITHUB_TOKEN'];
const ENTERPRISE_TOKEN_VARIABLES = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];
const GITHUB_TOKEN_VARIABLES = [...TOKEN_VARIABLES, ...ENTERPRISE_TOKEN_VARIABLES];
export const GITHUB_VARIABLES = [...GITHUB_TOKEN_VARIABLES, 'GITHUB_API_URL', 'GITHUB_REPOSITORY', 'GH_HOST'];

const GH_TIMEOUT_MS = 10_000;

/** How a host signs in to GitHub. Nothing here may come from a repository. */
export interface GitHubCredentials {
  /** Reads one of `GITHUB_VARIABLES`. */
  variable(name: string): string | undefined;
  /** What the user has connected for just that site, which can be any remote's. It comes first, and asks nothing. */
  connected?(site: string): Promise<Token | undefined>;
  /** The origins of Enterprise servers that the user's settings name. */
  enterpriseSites?(): string[];
}

/** A GitHub: the origin of its pages and repositories, and the root of its API. */
export interface Server {
  site: string;
  api: string;
}

export interface Token {
  value: string;
  /** Where it came from, in words for the user. */
  source: string;
}

export interface GitHubAccess {
  /** The server that GITHUB_API_URL names, else github.com. */
  usualServer(): Server;
  /** Undefined if the site is not known to be a GitHub. Nothing is sent to find out. */
  serverAt(site: string): Promise<Server | undefined>;
  /** What GITHUB_REPOSITORY says. */
  namedRepository(): string | undefined;
  /** The token that is meant for this server, and for no other. */
  token(server: Server): Promise<Token>;
  /** Every token that is set or has been handed out, for redaction. */
  seen(): string[];
}

const isCloud = (site: string): boolean => /^https:\/\/(github\.com|[\w-]+\.ghe\.com)$/.test(site);
export const serverOf = (site: string): Server => ({
  site,
  api: isCloud(site) ? site.replace('//', '//api.') : `${site}/api/v3`,
});

/** `env` is for the `gh` program, which is never taken from `folders`. */
export function createGitHubAccess(
  credentials: GitHubCredentials,
  env: () => NodeJS.ProcessEnv,
  folders: () => string[],
): GitHubAccess {
  const handedOut = new Set<string>();
  const variable = (name: string): string => credentials.variable(name)?.trim() ?? '';
  const ghSite = (): string => `https://${variable('GH_HOST').toLowerCase()}`;

  function namedServer(): Server | undefined {
    const api = variable('GITHUB_API_URL').replace(/\/+$/, '');
    if (!api) return undefined;
    if (!isSafeAddress(api)) throw new Failure('refused', 'GITHUB_API_URL must be https, or http on this machine.');
    const { origin, pathname } = new URL(api);
    return { api, site: pathname === '/' ? origin.replace('//api.', '//') : origin };
  }

  function variablesFor(site: string): string[] {
    const named = namedServer()?.site;
    if (isCloud(site)) {
      // Where a variable names the user's server, the token is that server's.
      const own = named ?? (isCloud(ghSite()) ? ghSite() : 'https://github.com');
      return site === own ? TOKEN_VARIABLES : [];
    }
    if (site === named) return [...ENTERPRISE_TOKEN_VARIABLES, ...TOKEN_VARIABLES];
    return site === ghSite() ? ENTERPRISE_TOKEN_VARIABLES : [];
  }

  async function fromGh(site: string): Promise<string | undefined> {
    // Given these variables, gh would print their token for any host.
    const clean = Object.fromEntries(Object.entries(env()).filter(([name]) => !GITHUB_TOKEN_VARIABLES.includes(name)));
    const gh = findProgram('gh', clean, folders());
    if (!gh) return undefined;
    const options = { env: clean, timeout: GH_TIMEOUT_MS, windowsHide: true };
    // It fails when it has no login for the host.
    const printed = promisify(execFile)(gh, ['auth', 'token', `--hostname=${new URL(site).host}`], options);
    return (await printed.catch(() => undefined))?.stdout;
  }

  async function find(site: string): Promise<Token | undefined> {
    const chosen = await credentials.connected?.(site);
    const sources: [string, () => Promise<string | undefined> | string | undefined][] = [
      [chosen?.source ?? '', () => chosen?.value],
      ...variablesFor(site).map((name): [string, () => string] => [name, () => variable(name)]),
      ['the login of gh', () => fromGh(site)],
    ];
    for (const [source, read] of sources) {
      const value = cleanKey((await read()) ?? '');
      if (!value) continue;
      handedOut.add(value);
      return { value, source };
    }
    return undefined;
  }

  const usualServer = (): Server => namedServer() ?? serverOf('https://github.com');

  return {
    usualServer,
    async serverAt(site) {
      // Over ssh, github.com also goes by ssh.github.com, and by aliases such as github.com-work.
      if (/^https?:\/\/((ssh|www)\.)?github(\.com|(\.com)?[-_][\w-]+)$/.test(site)) return usualServer();
      const named = namedServer();
      if (named && new URL(named.site).hostname === new URL(site).hostname) return named;
      if (!isSafeAddress(site)) return undefined;
      const isKnown = isCloud(site) || [ghSite(), ...(credentials.enterpriseSites?.() ?? [])].includes(site);
      return isKnown || (await find(site)) ? serverOf(site) : undefined;
    },
    namedRepository: () => variable('GITHUB_REPOSITORY') || undefined,
    async token({ site }) {
      const token = await find(site);
      if (token && isWellFormedKey(token.value)) return token;
      const details = { code: 'github_sign_in' } as const;
      if (token) throw new Failure('unauthorized', `${token.source} has a character that no token has.`, details);
      const { host } = new URL(site);
      const set = variablesFor(site).includes('GH_TOKEN') ? 'GH_TOKEN' : `GITHUB_API_URL and GH_TOKEN`;
      const advice = credentials.connected ? '' : ` Set ${set}, or run gh auth login.`;
      const message = `You are not signed in to GitHub at ${host}.${advice}`;
      throw new Failure('not_connected', message, details);
    },
    seen: () => [...GITHUB_TOKEN_VARIABLES.map((name) => cleanKey(variable(name))).filter(Boolean), ...handedOut],
  };
}
