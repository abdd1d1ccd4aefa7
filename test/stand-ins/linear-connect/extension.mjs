import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';

/**
 * Like Linear Connect, it hands back the session that it has, whatever scopes were asked for.
 * The file LINEAR_CONNECT_TOKENS lists the token that it starts with, then one for each sign-in.
 */
export function activate() {
  const changed = new vscode.EventEmitter();
  let signIns = 0;
  const session = () => ({
    id: 'session',
    accessToken: JSON.parse(readFileSync(process.env.LINEAR_CONNECT_TOKENS, 'utf8'))[signIns],
    account: { id: 'demo', label: 'Demo user' },
    scopes: ['read', 'write'],
  });
  vscode.authentication.registerAuthenticationProvider('linear', 'Linear', {
    onDidChangeSessions: changed.event,
    getSessions: async () => [session()],
    async createSession() {
      signIns += 1;
      changed.fire({ changed: [session()] });
      return session();
    },
    async removeSession() {},
  });
}
