import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../base/failure';
import { commitOf, type Git, gitFailure, pathList, records } from '../base/git';
import { PLAIN_MERGE, settingOf } from './unattended';
import type { Layout, Worktrees } from './worktrees';

const SCRATCH = 'merging';

/**
 * See `ProjectGit.mergeIntoCheckout`. Aborting a merge cannot always bring back the edits that were there before it, so
 * the merge is made in a worktree. The user's checkout only moves forward to it, which git does wholly or not at all.
 */
export async function mergeIntoCheckout(
  layout: Layout,
  worktrees: Worktrees,
  commit: string,
  message: string,
): Promise<void> {
  const { git } = layout;
  if (existsSync(join(layout.gitDir, 'MERGE_HEAD')))
    throw new Failure('refused', 'A merge is under way. Finish or abort it first.');
  const head = await commitOf(git, 'HEAD');
  const base = head && (await git.attempt(['merge-base', head, commit])).bytes.toString().trim();
  if (base === commit) return;
  const isForward = !head || (base === head && (await settingOf(git, 'merge.ff')) !== 'false');
  const merged = isForward ? commit : await mergeAside(layout, worktrees, head, commit, message);

  const input = pathList(await alreadyThere(git, head, merged));
  if (input) await git(['reset', '--quiet', merged, '--pathspec-from-file=-', '--pathspec-file-nul'], { input });
  const answer = await git.attempt(['merge', '--ff-only', '--no-overwrite-ignore', ...PLAIN_MERGE, merged]);
  if (answer.ok) return;
  if (input) await git(['update-index', '--force-remove', '-z', '--stdin'], { input });
  throw new Failure('refused', `Nothing was merged. ${gitFailure('merge', answer, 'refused').message}`);
}

async function mergeAside(
  layout: Layout,
  worktrees: Worktrees,
  head: string,
  commit: string,
  message: string,
): Promise<string> {
  await worktrees.removeWorktree(SCRATCH);
  try {
    const worktree = await worktrees.worktree(SCRATCH, head);
    // A project that began before the user's first commit shares none with it. In a shallow clone it only seems so.
    const isWhole = (await layout.git(['rev-parse', '--is-shallow-repository'])) === 'false';
    const names = await worktree.merge(commit, ['--no-ff', ...(isWhole ? ['--allow-unrelated-histories'] : [])]);
    if (names.length === 0) return await worktree.commit(`${message}\n`, { leaveOut: () => true });
    const advice = 'Nothing changed: merge it by hand.';
    throw new Failure('conflict', `It conflicts with your branch in ${names.join(', ')}. ${advice}`);
  } finally {
    await worktrees.removeWorktree(SCRATCH);
  }
}

/**
 * The untracked files that the commit would add, and that can stay as they are: those that are the same in it and,
 * before the user's first commit, those that it only has because they were copied from this folder.
 */
async function alreadyThere(git: Git, head: string | undefined, commit: string): Promise<string[]> {
  const untracked = new Set(records(await git(['ls-files', '-z', '--others', '--exclude-standard'])));
  if (untracked.size === 0) return [];
  const filesOf = async (revision: string): Promise<Map<string, string | undefined>> => {
    const rows = records(await git(['ls-tree', '-z', '-r', revision])).map((row) =>
      /^\d+ blob (\w+)\t(.+)$/s.exec(row),
    );
    return new Map(rows.flatMap((row) => (row?.[2] && untracked.has(row[2]) ? [[row[2], row[1]] as const] : [])));
  };
  const copied = head
    ? undefined
    : await filesOf(await git(['rev-list', '-1', '--first-parent', '--max-parents=0', commit]));
  const kept: string[] = [];
  for (const [path, id] of await filesOf(commit))
    if (id === copied?.get(path) || id === (await git(['hash-object', '--', path]))) kept.push(path);
  return kept;
}
