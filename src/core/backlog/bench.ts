import type { LaunchBrowser } from '../browser';
import type { ClaimPort, SavedCheck } from '../check';
import type { Secrets } from '../secrets/secrets';
import type { Shell } from '../shell';
import type { Workspace } from '../workspace';

/** The means to edit, run and browse in one worktree. Its shell cannot write to the git directory. */
export interface Bench {
  workspace: Workspace;
  /** Those of the user's checkout too. */
  secrets: Secrets;
  shell: Shell;
  launch: LaunchBrowser;
  claimPort: ClaimPort;
  savedChecks: () => Promise<SavedCheck[]>;
}
