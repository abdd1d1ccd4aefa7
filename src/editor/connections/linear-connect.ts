import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Endpoint } from '../../base/connections/endpoint';
import { failedAs, Failure } from '../../base/failure';
import { createLinearTracker } from '../../linear/client/tracker';
import type { Credential, Tracker } from '../../linear/tracker';
import { hasAuthenticationProvider } from './providers';

export const PROVIDER = 'linear';
const SCOPES = ['read', 'write'];

type Address = Pick<Endpoint, 'url' | 'fetch'>;

export function isLinearConnectInstalled(): boolean {
  return hasAuthenticationProvider(PROVIDER);
}

/** The session that the user has already allowed us to use. It asks nothing. */
export async function existingSession(): Promise<vscode.AuthenticationSession | undefined> {
  return isLinearConnectInstalled() ? vscode.authentication.getSession(PROVIDER, SCOPES, { silent: true }) : undefined;
}

/** For testing a credential, which sends none of the user's text. */
export function trialTracker(credential: Credential, address: Address): Tracker {
  return createLinearTracker({ credential, ...address, redact: (text) => Promise.resolve(text) });
}

/** Linear Connect hands back the session that it has, whatever was asked for, so an unfit one is replaced once. */
export async function signInWithLinearConnect(address: Address): Promise<void> {
  const problem = await problemWith(
    await vscode.authentication.getSession(PROVIDER, SCOPES, { createIfNone: true }),
    address,
  );
  if (!problem) return;
  const forceNewSession = { detail: `Your Linear sign-in ${problem}.` };
  const remaining = await problemWith(
    await vscode.authentication.getSession(PROVIDER, SCOPES, { forceNewSession }),
    address,
  );
  if (!remaining) return;
  const message = `The sign-in from Linear Connect ${remaining}. Sign out of it in the Accounts menu, or use an API key.`;
  throw new Failure('unauthorized', message, { service: 'linear' });
}

const isRejection = (error: unknown): boolean => failedAs(error, 'unauthorized') && !error.info.fix;

async function problemWith(
  { accessToken }: vscode.AuthenticationSession,
  address: Address,
): Promise<string | undefined> {
  const tracker = trialTracker({ kind: 'oauth', token: accessToken }, address);
  try {
    await tracker.viewer();
  } catch (error) {
    if (isRejection(error)) return 'has expired';
    throw error;
  }
  // The scopes that it lists may be the ones asked for. Editing a comment that does not exist shows the real ones.
  const outcome = await tracker.updateComment(randomUUID(), 'Access check').catch((error: unknown) => error);
  return isRejection(outcome) ? 'is read-only' : undefined;
}
