import { basename } from 'node:path';
import { backlogHostOf } from '../../app/backlog';
import type { BacklogHost } from '../../runs/host';
import type { Host } from '../host';

/** What runs need in the command's folder. By default, no issue that was left in progress is resumed. */
export function backlogOf(
  host: Host,
  offerResume: BacklogHost['offerResume'] = () => Promise.resolve([]),
): BacklogHost {
  return backlogHostOf(host, { name: basename(host.folder), path: host.root }, { onNewer: host.onNewer, offerResume });
}
