import type { Store } from '../../base/storage/store';
import type { Secrets } from '../../workspace/secrets/secrets';
import type { Keys } from '../connections/keys';
import type { Issues } from '../issues/issues';

export interface PlanningNeeds {
  keys: Keys;
  store: Store;
  secrets: Secrets;
  issues: Pick<Issues, 'tracker'>;
}
