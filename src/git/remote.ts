import { Failure } from '../base/failure';
import { commitOf, type Git, gitFailure, PLAIN_FETCH } from '../base/git';
import { createQueue } from '../base/waiting';
import { pushLfsObjects } from './filters';

export interface Branches {
  /** A branch here, and on the remote as of the last fetch. */
  tips(branch: string): Promise<{ local?: string; remote?: string }>;
  /** Fetches the branches whose names start with `prefix`. */
  fetch(prefix: string): Promise<void>;
  /** Never forces: false if the remote branch has commits that this one lacks. */
  push(commit: string, branch: string): Promise<boolean>;
  /** For a push that is made by other means. */
  uploadLfsFiles(remote: string, commit: string): Promise<void>;
  deleteBranch(branch: string, options: { onRemote: boolean }): Promise<void>;
}

/** The branches as they are here and on `origin`, or on the first remote if none has that name. */
export async function branchesOf(git: Git, commonDir: string): Promise<Branches> {
  const remote = mainRemote(await remoteNames(git));
  const inTurn = createQueue();
  const tracking = (branch: string): string => `refs/remotes/${remote ?? 'origin'}/${branch}`;

  function theRemote(): string {
    if (remote) return remote;
    throw new Failure('refused', 'This repository has no remote to push to. Add one with git remote add origin URL.');
  }

  async function push(refspec: string): Promise<boolean> {
    const options = ['--porcelain', '--no-verify', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
    const answer = await git.attempt(['push', ...options, '--', theRemote(), refspec]);
    if (answer.ok) return true;
    const said = answer.bytes.toString() + answer.stderr;
    if (/\[rejected\]|cannot lock ref|failed to update ref|incorrect old value|already exists/.test(said)) return false;
    throw gitFailure('push', { ...answer, stderr: said }, 'unavailable');
  }

  return {
    async tips(branch) {
      const [local, remote] = await Promise.all(
        [`refs/heads/${branch}`, tracking(branch)].map((it) => commitOf(git, it)),
      );
      return { local, remote };
    },
    fetch: (prefix) =>
      inTurn(async () => {
        const refspec = `+refs/heads/${prefix}*:${tracking(prefix)}*`;
        const answer = await git.attempt(['fetch', ...PLAIN_FETCH, '--prune', '--', theRemote(), refspec]);
        if (!answer.ok) throw gitFailure('fetch', answer, 'unavailable');
      }),
    push: (commit, branch) =>
      inTurn(async () => {
        await pushLfsObjects(git, commonDir, theRemote(), commit);
        return push(`${commit}:refs/heads/${branch}`);
      }),
    uploadLfsFiles: (to, commit) => pushLfsObjects(git, commonDir, to, commit),
    async deleteBranch(branch, { onRemote }) {
      if (onRemote) await push(`:refs/heads/${branch}`);
      for (const ref of [`refs/heads/${branch}`, tracking(branch)]) await git(['update-ref', '-d', ref]);
    },
  };
}

export async function remoteNames(git: Git): Promise<string[]> {
  return (await git(['remote'])).split('\n').filter(Boolean);
}

export function mainRemote(remotes: string[]): string | undefined {
  return remotes.includes('origin') ? 'origin' : remotes[0];
}
