import { Failure } from '../base/failure';
import { commitOf, type Git, gitFailure, PLAIN_FETCH } from '../base/git';
import { plural } from '../base/text';
import { timeLimit } from '../base/waiting';
import { mainRemote, remoteNames } from './remote';
import { USUAL_DEFAULTS } from './repository';
import { currentBranch } from './switch-branch';

const ANSWER_MS = 30_000;

/** What new work starts from. */
export interface Base {
  /** Such as `origin/main`. */
  name: string;
  /** Undefined before the first commit. */
  commit: string | undefined;
  /** How it differs from what the user may expect. */
  remark?: string;
}

export interface Bases {
  /** The newest commit of `ref`, or else of the default branch. A remote's branch is fetched first. */
  findBase(ref: string | undefined, signal: AbortSignal): Promise<Base>;
  /** By what this clone knows, with no fetch. */
  isDefaultBranch(branch: string): Promise<boolean>;
  /** Undefined if the two share no history. */
  mergeBase(a: string, b: string): Promise<string | undefined>;
}

export function basesOf(git: Git): Bases {
  return {
    findBase: (ref, signal) => (ref === undefined ? defaultBase(git, signal) : givenBase(git, ref, signal)),
    async isDefaultBranch(branch) {
      const remote = mainRemote(await remoteNames(git));
      for (const name of await defaultNames(git, remote)) {
        const isThere =
          (await commitOf(git, `refs/heads/${name}`)) ?? (await commitOf(git, `refs/remotes/${remote ?? ''}/${name}`));
        if (isThere) return name === branch;
      }
      return true;
    },
    mergeBase: async (a, b) => (await git.attempt(['merge-base', a, b])).bytes.toString().trim() || undefined,
  };
}

/** The likeliest first. Where nothing names a default branch, it is the one that the user is on. */
async function defaultNames(git: Git, remote: string | undefined): Promise<string[]> {
  const known = remote && (await git(['for-each-ref', '--format=%(symref:lstrip=3)', `refs/remotes/${remote}/HEAD`]));
  return [known, ...USUAL_DEFAULTS, await currentBranch(git)].flatMap((name) => name || []);
}

async function defaultBase(git: Git, signal: AbortSignal): Promise<Base> {
  const remote = mainRemote(await remoteNames(git));
  const names = await defaultNames(git, remote);
  const found = remote ? await onRemote(git, remote, ['HEAD', ...names], signal) : {};
  if (found.commit && found.branch && remote) {
    const name = `${remote}/${found.branch}`;
    const local = await commitOf(git, `refs/heads/${found.branch}`);
    const ahead = local ? Number(await git(['rev-list', '--count', `${found.commit}..${local}`])) : 0;
    const leftOut = `Your ${found.branch} has ${plural(ahead, 'unpushed commit')}, which the work does not build on.`;
    return { name, commit: found.commit, remark: found.remark ?? (ahead > 0 ? leftOut : undefined) };
  }
  for (const name of names) {
    const commit = await commitOf(git, `refs/heads/${name}`);
    if (commit) return { name, commit, remark: found.remark };
  }
  return { name: (await currentBranch(git)) ?? 'HEAD', commit: await commitOf(git, 'HEAD'), remark: found.remark };
}

async function givenBase(git: Git, ref: string, signal: AbortSignal): Promise<Base> {
  const remotes = await remoteNames(git);
  const named = remotes.find((it) => ref.startsWith(`${it}/`));
  const local = ref.startsWith('-') ? undefined : await commitOf(git, ref);
  const remote = named ?? (local ? undefined : mainRemote(remotes));
  const found = remote ? await onRemote(git, remote, [named ? ref.slice(named.length + 1) : ref], signal) : {};
  if (remote && found.branch) return { name: `${remote}/${found.branch}`, commit: found.commit, remark: found.remark };
  if (local) return { name: ref, commit: local };
  throw new Failure(
    'not_found',
    `There is no branch, tag or commit “${ref}” to start from. ${found.remark ?? ''}`.trim(),
  );
}

/** Fetches the first of these branches that the remote has. If it is out of reach, the last fetch has to do. */
async function onRemote(
  git: Git,
  remote: string,
  names: string[],
  signal: AbortSignal,
): Promise<{ branch?: string; commit?: string; remark?: string }> {
  const tracking = (branch: string): string => `refs/remotes/${remote}/${branch}`;
  async function ask(args: string[], until: AbortSignal): Promise<string> {
    const answer = await git.attempt(args, { signal: until });
    if (!answer.ok) throw gitFailure(args[0] ?? '', answer, 'unavailable');
    return answer.bytes.toString();
  }

  try {
    const refs = names.map((name) => (name === 'HEAD' ? name : `refs/heads/${name}`));
    const said = await ask(
      ['ls-remote', '--symref', '--', remote, ...refs],
      AbortSignal.any([signal, timeLimit(ANSWER_MS)]),
    );
    const commits = new Map(Array.from(said.matchAll(/^([\da-f]+)\t(.+)$/gm), ([, commit, ref]) => [ref, commit]));
    const head = /^ref: (.+)\tHEAD$/m.exec(said)?.[1];
    if (head) commits.set(head, commits.get('HEAD'));
    const ref = refs.map((it) => (it === 'HEAD' ? head : it)).find((it) => it && commits.get(it));
    if (!ref) return {};
    const branch = ref.slice('refs/heads/'.length);
    if ((await commitOf(git, tracking(branch))) !== commits.get(ref)) {
      await ask(['fetch', ...PLAIN_FETCH, '--', remote, `+${ref}:${tracking(branch)}`], signal);
    }
    return { branch, commit: await commitOf(git, tracking(branch)) };
  } catch (error) {
    signal.throwIfAborted();
    const cause = error instanceof Failure ? error.message : 'It did not answer.';
    const remark = `${remote} could not be fetched, so the base may be out of date. ${cause}`;
    for (const branch of names.filter((name) => name !== 'HEAD')) {
      const commit = await commitOf(git, tracking(branch));
      if (commit) return { branch, commit, remark };
    }
    return { remark };
  }
}
