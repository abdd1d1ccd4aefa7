import * as vscode from 'vscode';
import * as z from 'zod';
import { parseJson } from '../../base/json';
import type { GitHubCredentials } from '../../github/access';
import { hasAuthenticationProvider } from '../connections/providers';

const SECRET = 'github.tokens';
/** Stored in place of a token. No token has a space in it. */
export const EDITORS_ACCOUNT = 'GitHub account';
export const SCOPES = ['repo', 'workflow'];

const storedSchema = z.record(z.string(), z.string());
const sitesSchema = z.array(z.url().transform((it) => new URL(it).origin)).catch([]);

/** What the user has connected, for each site. It comes before the environment and `gh`. */
export interface GitHubLogins extends Required<GitHubCredentials> {
  /** The editor's provider of accounts for the site, if it has one. */
  providerFor(site: string): string | undefined;
  sites(): Promise<string[]>;
  store(site: string, tokenOrAccount: string): Promise<void>;
  forget(): Promise<void>;
  onDidChange(listener: () => void): vscode.Disposable;
}

/** `pick` chooses between the user's own value of a setting and the one in force, which a repository can set. */
function enterpriseSites(pick: 'own' | 'in_force'): string[] {
  const settings = vscode.workspace.getConfiguration('github-enterprise');
  const read = (key: string): unknown => (pick === 'own' ? settings.inspect(key)?.globalValue : settings.get(key));
  const isListed =
    settings.inspect('uris')?.globalValue !== undefined || settings.inspect('uris')?.workspaceValue !== undefined;
  return sitesSchema.parse(isListed ? read('uris') : [read('uri')]);
}

function providerFor(site: string): string | undefined {
  // A session does not say which server it is for, so there must be only one.
  const isTheOne = (['own', 'in_force'] as const).every((pick) => enterpriseSites(pick).join() === site);
  const provider = site === 'https://github.com' ? 'github' : isTheOne ? 'github-enterprise' : undefined;
  return provider && hasAuthenticationProvider(provider) ? provider : undefined;
}

export function createGitHubLogins(secrets: vscode.SecretStorage): GitHubLogins {
  const read = async (): Promise<Record<string, string>> =>
    parseJson((await secrets.get(SECRET)) ?? '', storedSchema) ?? {};
  return {
    providerFor,
    variable: (name) => process.env[name],
    enterpriseSites: () => enterpriseSites('own'),
    async connected(site) {
      const value = (await read())[site];
      if (value !== EDITORS_ACCOUNT) return value ? { value, source: 'Connect GitHub' } : undefined;
      const provider = providerFor(site);
      const session = provider && (await vscode.authentication.getSession(provider, SCOPES, { silent: true }));
      return session ? { value: session.accessToken, source: 'your GitHub account' } : undefined;
    },
    sites: async () => Object.keys(await read()),
    store: async (site, value) => secrets.store(SECRET, JSON.stringify({ ...(await read()), [site]: value })),
    forget: async () => secrets.delete(SECRET),
    onDidChange: (listener) =>
      vscode.Disposable.from(
        secrets.onDidChange(({ key }) => key === SECRET && listener()),
        vscode.authentication.onDidChangeSessions(({ provider }) => provider.id.startsWith('github') && listener()),
      ),
  };
}
