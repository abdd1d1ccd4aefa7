import { createStore } from '../../../../src/base/storage/store';
import { openIssueSession } from '../../../../src/linear/issues/session';
import { tempFolder } from '../../../support/temp';
import { useLinear } from '../client/setup';

/** A stand-in, a data folder and a clock. Opening a second session is a restart, or another window. */
export function useSessions() {
  const t = useLinear();
  let end: AbortController;
  const context = Object.assign(t, {
    folder: '',
    clock: 0,
    open: ({ token = t.linear.apiKey, folder = context.folder, signal = end.signal, secret = '' } = {}) =>
      openIssueSession({
        tracker: t.connect({ credential: { kind: token.startsWith('lin_api') ? 'apiKey' : 'oauth', token } }),
        store: createStore(folder),
        redact: async (text) => (secret ? text.replaceAll(secret, '[redacted]') : text),
        account: token,
        signal,
        now: () => context.clock,
        onEvent() {},
      }),
    async synced(options = {}) {
      const session = await context.open(options);
      await session.poll();
      return session;
    },
  });
  beforeEach(() => {
    end = new AbortController();
    Object.assign(context, { folder: tempFolder(), clock: Date.now() });
  });
  afterEach(() => end.abort());
  return context;
}

export const MINUTE = 60_000;
export const titles = (issues?: { title: string }[]) => issues?.map(({ title }) => title).sort();
