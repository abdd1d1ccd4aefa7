import process from 'node:process';
import * as vscode from 'vscode';

/** The editor's provider of Enterprise accounts, with a user who is signed in as GITHUB_ACCOUNT_TOKEN. */
export function activate() {
  const account = { id: 'demo', label: 'demo' };
  const session = {
    id: 'session',
    accessToken: process.env.GITHUB_ACCOUNT_TOKEN,
    account,
    scopes: ['repo', 'workflow'],
  };
  vscode.authentication.registerAuthenticationProvider('github-enterprise', 'GitHub Enterprise Server', {
    onDidChangeSessions: new vscode.EventEmitter().event,
    getSessions: async () => [session],
    createSession: async () => session,
    async removeSession() {},
  });
}
