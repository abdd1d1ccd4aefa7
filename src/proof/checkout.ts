import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import type { ApprovalRequest, Consent } from '../agent/approval';
import { matchAnywhere } from '../base/globs';
import { makeFolder, PRIVATE_FOLDER } from '../base/storage/files';
import type { ProjectGit } from '../git/project-git';
import type { Worktree } from '../git/worktrees';
import type { Permissions } from '../shell/commands/permissions';
import { createRunner, type Runner } from '../shell/commands/runner';
import { removeFolder } from '../shell/session/session-folder';
import type { Lent } from '../shell/session/session-protocol';
import { isFixture } from '../workspace/secrets/names';
import type { Secrets } from '../workspace/secrets/secrets';
import type { Checking, CheckoutTools, Locks } from './checker';

const CLEAN = 'check-';

/** A name for a short-lived worktree, by which it is removed if its owner dies. */
export const scratchName = (ownerId: string): string => `${CLEAN}${ownerId}-${crypto.randomUUID().slice(0, 8)}`;

/** A worktree in which commands can be run. */
export interface Checkout extends CheckoutTools {
  worktree: Worktree;
  runner: Runner;
  /** Undefined for whatever a person would have to agree to. */
  consentTo(request: ApprovalRequest): Consent | undefined;
  /** Gives its commands installed packages. Call it before the first of them. */
  lend(lent: Lent): void;
}

/** A new checkout of one commit, so that nothing counts but what was committed. */
export interface CleanCheckout extends Checkout {
  commit: string;
  /** Makes an empty folder, which its commands can write to. */
  newReportFolder(): Promise<string>;
}

const isInstalled = matchAnywhere(['{node_modules,.venv,__pycache__,*.egg-info,vendor/bundle,.bundle}/**']);

/** Whether a new file is kept out of our commits, even if git does not ignore it. */
export const staysUncommitted = (name: string, secrets: Secrets): boolean =>
  isInstalled(name) || (secrets.withholds({ file: '', name }) && !isFixture(name));

/** Of what the user has allowed in chats, only ports and folders carry over to commands that nobody watches. */
const unattended = (permissions: Permissions): Permissions => ({
  read: async () => ({ ...(await permissions.read()), prefixes: [], envFiles: false }),
  change: () => Promise.resolve(),
});

export async function openCheckout(
  { host, isBare }: Pick<Checking, 'host' | 'isBare'>,
  worktree: Worktree,
  reports?: string,
): Promise<Checkout> {
  let lent: Lent | undefined;
  const tools = host.openCheckoutTools(worktree, () => ({ lent, reports }));
  const choice = 'unsandboxed';
  await tools.secrets.refresh();
  return {
    ...tools,
    worktree,
    runner: createRunner({ shell: tools.shell, permissions: unattended(host.permissions), asking: () => 'privileges' }),
    consentTo: ({ choices }) => (isBare && choices[0]?.id === choice ? { choice, values: {} } : undefined),
    lend: (packages) => void (lent = packages),
  };
}

/** Nothing is installed in it yet. */
export async function inCleanCheckout<T>(
  checking: Pick<Checking, 'host' | 'git' | 'ownerId' | 'isBare'>,
  commit: string,
  use: (checkout: CleanCheckout) => Promise<T>,
): Promise<T> {
  const { git, ownerId } = checking;
  const name = scratchName(ownerId);
  let checkout: Checkout | undefined;
  let reports: string | undefined;
  try {
    const worktree = await git.worktree(name, commit);
    const folder = (reports = `${worktree.top}-reports`);
    makeFolder(folder, PRIVATE_FOLDER);
    checkout = await openCheckout(checking, worktree, folder);
    return await use({ ...checkout, commit, newReportFolder: () => mkdtemp(join(folder, 'report-')) });
  } finally {
    await checkout?.shell.close();
    await Promise.all([git.removeWorktree(name), reports && removeFolder(reports)]);
  }
}

/** Removes the clean checkouts that a crash left. */
export async function removeDeadCheckouts(git: ProjectGit, locks: Locks): Promise<void> {
  for (const name of await git.worktreeNames()) {
    const ownerId = new RegExp(`^${CLEAN}([\\da-f-]{36})-`).exec(name)?.[1];
    if (ownerId && !(await locks.isLocked(ownerId))) await git.removeWorktree(name);
  }
}
