import type { Store } from '../../core/store';
import type { Feature } from '../commands';
import type { Keys } from '../connections/keys';
import type { Log } from '../log';
import type { Panel } from '../panel';

interface Needs {
  keys: Keys;
  panel: Panel;
  store: Store;
  log: Log;
  redact: (text: string) => Promise<string>;
}

export function startIssues({ log }: Needs): Feature {
  log.info('Issues');
  return { commands: {}, dispose: () => undefined };
}
