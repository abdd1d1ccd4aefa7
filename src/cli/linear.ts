import type { App } from '../app/app';
import { createLinearTracker } from '../linear/client/tracker';
import { createOutbox, type Outbox } from '../linear/issues/outbox';
import type { Tracker } from '../linear/tracker';
import { freshRedactor } from '../workspace/secrets/secrets';
import type { Keys } from './keys';
import { retryText } from './terminal/format';
import type { Screen } from './terminal/screen';

export interface Linear {
  tracker: Tracker;
  /** Shared with the editor, which also sends what a command had to leave waiting. */
  outbox: Outbox;
}

export function connectLinear({ secrets, store }: App, keys: Keys, screen: Screen, signal: AbortSignal): Linear {
  const redact = freshRedactor(secrets);
  const { url, fetch, ...login } = keys.linearApp() ?? keys.endpoint('linear');
  const credential =
    'key' in login ? ({ kind: 'apiKey', token: login.key } as const) : ({ kind: 'app', ...login } as const);
  const tracker = createLinearTracker({ credential, url, redact, fetch });
  tracker.onWait((at) => {
    if (at) screen.warn(retryText({ failure: { message: 'Linear’s rate limit was reached.' }, at }));
  });
  let viewerId: string | undefined;
  const userId = async (): Promise<string> => (viewerId ??= (await tracker.viewer(signal)).id);
  return { tracker, outbox: createOutbox({ tracker, store, userId, redact }) };
}
