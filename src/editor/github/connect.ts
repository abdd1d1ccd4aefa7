import * as vscode from 'vscode';
import { type Fetch, isSafeAddress } from '../../base/connections/endpoint';
import { failedAs, Failure } from '../../base/failure';
import { type Server, serverOf } from '../../github/access';
import { readRepository } from '../../github/client/pulls';
import type { Forge } from '../../github/forge';
import { promptForToken } from '../connections/key-prompt';
import { withoutIcons } from '../text';
import { EDITORS_ACCOUNT, type GitHubLogins, SCOPES } from './credentials';

interface Place {
  server: Server;
  /** `owner/name`, on which a token can be tried. */
  repository?: string;
  /** The remote's site, which is not known to be a GitHub. */
  isGuess?: boolean;
}

function placesFor(forges: Forge[]): Place[] {
  const known = forges.flatMap((it) =>
    it.kind === 'github' ? [{ server: it.server, repository: it.base.repository }] : [],
  );
  const guessed = forges.flatMap((it) => {
    const address = it.kind === 'other' ? it.remote.pushesTo : undefined;
    return address && isSafeAddress(address.site)
      ? [{ server: serverOf(address.site), repository: address.path, isGuess: true }]
      : [];
  });
  const places = known.length > 0 ? known : [{ server: serverOf('https://github.com') }, ...guessed];
  return [...new Map<string, Place>(places.map((it) => [it.server.site, it])).values()];
}

/** Has the user sign in to the GitHub of these repositories, with the editor's account or a token. False if they give up. */
export async function connectGitHub(logins: GitHubLogins, forges: Forge[], fetch: Fetch): Promise<boolean> {
  const ways = placesFor(forges).flatMap((place) => {
    const { site } = place.server;
    const description = withoutIcons(`${new URL(site).host}${place.isGuess ? ', if it is GitHub Enterprise' : ''}`);
    const provider = logins.providerFor(site);
    const token = { label: '$(key) Paste a token', description, place, provider: undefined };
    return provider ? [{ label: '$(github) Use your GitHub account', description, place, provider }, token] : [token];
  });
  const way = ways.length > 1 ? await vscode.window.showQuickPick(ways, { title: 'Connect GitHub' }) : ways[0];
  if (!way) return false;
  const { server, repository } = way.place;

  async function test(value: string, source: string): Promise<void> {
    const { connect } = await import('../../github/client/client');
    if (repository) await readRepository(connect(server.api, { value, source }, fetch)(repository));
  }

  if (way.provider && !(await signIn(way.provider, (value) => test(value, 'your GitHub account')))) return false;
  const value = way.provider ? EDITORS_ACCOUNT : await promptForToken(server.site, (it) => test(it, 'this box'));
  if (!value) return false;
  await logins.store(server.site, value);
  vscode.window.setStatusBarMessage('$(check) GitHub is connected', 4_000);
  return true;
}

/** A session that GitHub has revoked is replaced once. */
async function signIn(provider: string, test: (token: string) => Promise<void>, isAgain = false): Promise<boolean> {
  const options = isAgain
    ? { forceNewSession: { detail: 'Your GitHub sign-in has expired.' } }
    : { createIfNone: true };
  let session: vscode.AuthenticationSession | undefined;
  try {
    session = await vscode.authentication.getSession(provider, SCOPES, options);
  } catch (error) {
    const said = error instanceof Error ? error.message : String(error);
    // The editor has no code for a dialog that was dismissed.
    if (/did not consent|cancel/i.test(said)) return false;
    throw new Failure('refused', `The editor could not sign in to GitHub: ${said}`, { code: 'github_sign_in' });
  }
  if (!session) return false;
  try {
    await test(session.accessToken);
    return true;
  } catch (error) {
    if (isAgain || !failedAs(error, 'unauthorized') || error.info.code !== 'github_sign_in') throw error;
    return signIn(provider, test, true);
  }
}
