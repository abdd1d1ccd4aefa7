import { Failure } from '../base/failure';
import { gitIn, records } from '../base/git';
import { type ChangedFile, changedFilesIn } from './project-git';

const SHOWN_OUTPUT = 4_000;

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

/**
 * Commits these files as they are on disk, as the user would: with their identity, hooks and signing. Other changes
 * stay as they are, staged or not. Gives the commit, or undefined if none of the files has changed, as on a second try.
 */
export async function commitFiles(
  top: string,
  env: NodeJS.ProcessEnv,
  { paths, message }: { paths: string[]; message: string },
): Promise<string | undefined> {
  const git = gitIn(top, { env });
  const wanted = new Set(paths);
  const changed = (await uncommittedFiles(top, env)).map(({ path }) => path).filter((path) => wanted.has(path));
  if (changed.length === 0) return undefined;

  const fromInput = ['--pathspec-from-file=-', '--pathspec-file-nul'];
  // Git commits by name only the files that it has heard of.
  const untracked = records(await git(['ls-files', '-z', '--others', '--exclude-standard']));
  const added = untracked.filter((path) => wanted.has(path)).join('\0');
  if (added) await git(['add', '--intent-to-add', ...fromInput], { input: added });

  const answer = await gitIn(top, { env, asUser: true }).attempt(
    ['commit', '--quiet', '--only', '--cleanup=whitespace', `--message=${message}`, ...fromInput],
    { input: changed.map((path) => `:(literal)${path}`).join('\0') },
  );
  if (answer.ok) return git(['rev-parse', 'HEAD']);
  if (added) await git(['update-index', '--force-remove', '-z', '--stdin'], { input: `${added}\0` });
  const said = `${answer.bytes.toString()}${answer.stderr}`.trim().slice(-SHOWN_OUTPUT);
  const advice = 'Git or one of your hooks refused the commit. Your changes are still in their files.';
  throw new Failure('refused', `${advice}\n${said}`.trim(), { code: 'commit_refused' });
}
