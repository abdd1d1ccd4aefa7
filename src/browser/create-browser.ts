import { join } from 'node:path';
import { dataFolder } from '../base/storage/files';
import type { Workspace } from '../workspace/workspace';
import type { ClaimPort, SavedCheck } from './checks/check';
import { readChecks } from './checks/check-files';
import type { LaunchBrowser } from './chrome';
import { portsLockedIn } from './ports';

interface BrowserServices {
  launch: LaunchBrowser;
  claimPort: ClaimPort;
  savedChecks: () => Promise<SavedCheck[]>;
}

/** What any host needs for the browser tool and for replays. `path` gives the user's choice of browser, or ''. */
export function createBrowserServices(workspace: Workspace, path: () => string): BrowserServices {
  return {
    launch: async (options) => (await import('./chrome')).launchChrome(path(), options),
    claimPort: portsLockedIn(join(dataFolder(), 'ports')),
    savedChecks: () => checksIn(workspace),
  };
}

async function checksIn(workspace: Workspace): Promise<SavedCheck[]> {
  const names = workspace.rootNames();
  const roots = await Promise.all(names.map((name) => workspace.resolve(names.length > 1 ? name : '.')));
  return (await Promise.all(roots.map(({ file }) => readChecks(file)))).flat();
}
