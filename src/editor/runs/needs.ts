import type { App } from '../../app/app';
import type { Keys } from '../connections/keys';
import type { GitHubFeature } from '../github/github';
import type { Issues } from '../issues/issues';
import type { Log } from '../log';
import type { Panel } from '../panel';

export interface RunsNeeds extends App {
  keys: Keys;
  issues: Pick<Issues, 'pick'>;
  github: () => Promise<Pick<GitHubFeature, 'propose' | 'refresh'>>;
  panel: Panel;
  log: Log;
}
