import type { LaunchBrowser } from '../browser';
import type { ClaimPort, SavedCheck } from '../check';
import type { Permissions } from '../commands/permissions';
import type { Secrets } from '../secrets/secrets';
import type { Shell } from '../shell';
import type { Workspace } from '../workspace';

/** The means to edit, run and browse in one worktree. Its commands cannot change the git directory. */
export interface Bench {
  workspace: Workspace;
  /** Those of the user's checkout too. */
  secrets: Secrets;
  shell: Shell;
  /** Those of the user's workspace. */
  permissions: Permissions;
  launch: LaunchBrowser;
  claimPort: ClaimPort;
  savedChecks: () => Promise<SavedCheck[]>;
}
