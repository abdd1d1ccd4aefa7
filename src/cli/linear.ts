import type { App } from '../app/app';
import type { Endpoint } from '../base/connections/endpoint';
import { createLinearTracker } from '../linear/client/tracker';
import { createOutbox, type Outbox } from '../linear/issues/outbox';
import type { Tracker } from '../linear/tracker';
import { freshRedactor } from '../workspace/secrets/secrets';
import { retryText } from './terminal/format';
import type { Screen } from './terminal/screen';

export interface Linear {
  tracker: Tracker;
  /** Shared with the editor, which also sends what a command had to leave waiting. */
  outbox: Outbox;
}

export function connectLinear(
  { secrets, store }: App,
  { key, url, fetch }: Endpoint,
  screen: Screen,
  signal: AbortSignal,
): Linear {
  const redact = freshRedactor(secrets);
  const tracker = createLinearTracker({ credential: { kind: 'apiKey', token: key }, url, redact, fetch });
  tracker.onWait((at) => {
    if (at) screen.warn(retryText({ failure: { message: 'Linear’s rate limit was reached.' }, at }));
  });
  let viewerId: string | undefined;
  const userId = async (): Promise<string> => (viewerId ??= (await tracker.viewer(signal)).id);
  return { tracker, outbox: createOutbox({ tracker, store, userId, redact }) };
}
