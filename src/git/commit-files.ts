import { Failure } from '../base/failure';
import { commitOf, type Git, gitFailure, gitIn, records } from '../base/git';
import { type ChangedFile, changedFilesIn } from './project-git';
import { refuseIfUnfinished } from './switch-branch';
import { withTemporaryIndex } from './temporary-index';

const SHOWN_OUTPUT = 4_000;
const FROM_INPUT = ['--pathspec-from-file=-', '--pathspec-file-nul'];

/** What differs from HEAD in the user's checkout, staged or not. Paths start at `top`, the repository's top folder. */
export async function uncommittedFiles(top: string, env: NodeJS.ProcessEnv): Promise<ChangedFile[]> {
  const git = gitIn(top, { env });
  const [tracked, untracked] = await Promise.all([
    git(['diff', '-z', '--no-renames', '--name-status', 'HEAD', '--']),
    git(['ls-files', '-z', '--others', '--exclude-standard']),
  ]);
  const added = records(untracked).map((path): ChangedFile => ({ path, status: 'added' }));
  return [...new Map([...changedFilesIn(tracked), ...added].map((file) => [file.path, file])).values()];
}

interface Commit {
  paths: string[];
  /** For those of which only some changes are wanted: the text to commit in place of what is on disk. */
  texts?: Map<string, string>;
  message: string;
}

/**
 * Commits these files as they are on disk, as the user would: with their identity, hooks and signing. Other changes
 * stay as they are, staged or not. Gives the commit, or undefined if none of the files has changed, as on a second try.
 */
export async function commitFiles(
  top: string,
  env: NodeJS.ProcessEnv,
  { paths, texts = new Map(), message }: Commit,
): Promise<string | undefined> {
  const git = gitIn(top, { env });
  const wanted = new Set(paths);
  const changed = (await uncommittedFiles(top, env)).map(({ path }) => path).filter((path) => wanted.has(path));
  if (changed.length === 0) return undefined;
  const gitFolder = await git(['rev-parse', '--absolute-git-dir']);
  refuseIfUnfinished(gitFolder);

  // An index of its own, as `git commit --only` makes, which could not take part of a file.
  await withTemporaryIndex(gitFolder, async (own) => {
    await git(['read-tree', 'HEAD'], own);
    await git(['add', '--all', '--force', ...FROM_INPUT], { ...own, input: changed.join('\0') });
    for (const [path, input] of texts) {
      const [mode = ''] = (await git(['ls-tree', 'HEAD', '--', path])).split(' ');
      const blob = await git(['hash-object', '-w', '--stdin', `--path=${path}`], { input });
      await git(['update-index', '--cacheinfo', mode, blob, path], own);
    }
    const command = ['commit', '--quiet', '--cleanup=whitespace', `--message=${message}`];
    const answer = await gitIn(top, { env, asUser: true }).attempt(command, own);
    if (!answer.ok) {
      const said = `${answer.bytes.toString()}${answer.stderr}`.trim().slice(-SHOWN_OUTPUT);
      const advice = 'Git or one of your hooks refused the commit. Your changes are still in their files.';
      throw new Failure('refused', `${advice}\n${said}`.trim(), { code: 'commit_refused' });
    }
  });
  const commit = await git(['rev-parse', 'HEAD']);
  await unstageFilesOf(git, commit);
  return commit;
}

/** Makes the user's index agree with HEAD on the files that a commit changes, to which a hook may have added. */
async function unstageFilesOf(git: Git, commit: string): Promise<void> {
  const input = await git(['diff-tree', '-r', '-z', '--name-only', '--no-commit-id', commit]);
  if (input) await git(['reset', '--quiet', ...FROM_INPUT], { input });
}

/** Takes back the latest commit, if it is this one. Its changes stay in their files. */
export async function uncommit(git: Git, commit: string): Promise<void> {
  if ((await commitOf(git, 'HEAD')) !== commit)
    throw new Failure('conflict', 'That commit is no longer the latest one.');
  await git(['reset', '--quiet', '--soft', `${commit}^`]);
  await unstageFilesOf(git, commit);
}

/** Merges a commit into the user's branch, as they would. Conflicts are left in the files, for them to resolve. */
export async function mergeAsUser(top: string, env: NodeJS.ProcessEnv, commit: string, message: string): Promise<void> {
  const command = ['merge', '--ff', '--no-edit', '--no-overwrite-ignore', `--message=${message}`, commit];
  const answer = await gitIn(top, { env, asUser: true }).attempt(command);
  if (answer.ok) return;
  const files = records(await gitIn(top, { env })(['diff', '--name-only', '--diff-filter=U', '-z']));
  if (files.length === 0) throw gitFailure('merge', answer, 'refused');
  const advice = 'Resolve them and commit the merge, then update the pull request.';
  throw new Failure('conflict', `The merge has conflicts in ${files.join(', ')}. ${advice}`, {
    code: 'merge_conflicts',
  });
}
