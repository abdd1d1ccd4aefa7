import type { ClaimPort, SavedCheck } from '../browser/checks/check';
import type { LaunchBrowser } from '../browser/chrome';
import type { Permissions } from '../shell/commands/permissions';
import type { Shell } from '../shell/types';
import type { Secrets } from '../workspace/secrets/secrets';
import type { Workspace } from '../workspace/workspace';

/** The means to edit, run and browse in one worktree. Its commands cannot change the git directory. */
export interface CheckoutTools {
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
