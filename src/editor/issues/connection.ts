import * as vscode from 'vscode';
import { describeFailure, failedAs } from '../../base/failure';
import type { Store } from '../../base/storage/store';
import { createQueue } from '../../base/waiting';
import { createLinearTracker } from '../../linear/client/tracker';
import { clearIssueCache } from '../../linear/issues/cache';
import { type IssueSession, openIssueSession, type SessionEvent, type SyncStatus } from '../../linear/issues/session';
import type { Keys } from '../connections/keys';

const TICK_MS = 5_000;

/** `replaced`: the key changed, and nothing that was read before belongs to this user for sure. */
export type LinearEvent = SessionEvent | { type: 'replaced' };

/** The session for whatever key is current. */
export interface Linear {
  /** Throws when Linear is not connected. */
  session(): Promise<IssueSession>;
  readonly current: IssueSession | undefined;
  status(): SyncStatus;
  readonly onEvent: vscode.Event<LinearEvent>;
  dispose(): void;
}

export function connectLinear(keys: Keys, store: Store, redact: (text: string) => Promise<string>): Linear {
  const events = new vscode.EventEmitter<LinearEvent>();
  const inTurn = createQueue();
  let open: { session: IssueSession; account: string; token: string; end: AbortController } | undefined;
  let fault: unknown;

  async function reconnect(): Promise<void> {
    const before = open;
    try {
      const { credential, url, account } = await keys.linear();
      if (before?.account === account && before.token === credential.token) {
        if (before.session.status().failure) void before.session.refresh();
        return;
      }
      before?.end.abort();
      const end = new AbortController();
      const tracker = createLinearTracker({ credential, url, redact, fetch: keys.network.fetch });
      const onEvent = (event: SessionEvent): void => events.fire(event);
      const session = await openIssueSession({ tracker, store, redact, account, signal: end.signal, onEvent });
      open = { session, account, token: credential.token, end };
      // With the teams cached, links in code and Create Issue work offline. A fault here shows in the sync too.
      session
        .poll()
        .then(() => session.directory.teams())
        .catch(() => undefined);
    } catch (error) {
      before?.end.abort();
      open = undefined;
      fault = error;
      if (before && failedAs(error, 'not_connected')) await clearIssueCache(store);
    }
    events.fire({ type: open && open.account === before?.account ? 'changed' : 'replaced' });
  }

  const poll = (): void => void open?.session.poll({ inBackground: !vscode.window.state.focused });

  let connecting = inTurn(reconnect);
  const timer = setInterval(poll, TICK_MS);
  const subscriptions = vscode.Disposable.from(
    events,
    keys.onDidChange((service) => service === 'linear' && (connecting = inTurn(reconnect))),
    vscode.window.onDidChangeWindowState(poll),
  );

  return {
    async session() {
      await connecting;
      if (!open) await (connecting = inTurn(reconnect));
      if (!open) throw fault;
      return open.session;
    },
    get current() {
      return open?.session;
    },
    status: () => open?.session.status() ?? { syncing: false, failure: fault ? describeFailure(fault) : undefined },
    onEvent: events.event,
    dispose() {
      clearInterval(timer);
      subscriptions.dispose();
    },
  };
}
