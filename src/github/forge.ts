import { Failure } from '../base/failure';
import type { Git } from '../base/git';
import { type Address, type Remote, remotesOf } from '../git/remote-address';
import type { GitHubAccess, Server } from './access';

/** A repository on GitHub, and the remote that leads to it. */
interface Place {
  /** `owner/name`. */
  repository: string;
  remote: Remote;
}

/** Branches are pushed to `head`, and pull requests are opened in `base`. They differ for a fork. */
export interface GitHubForge {
  kind: 'github';
  server: Server;
  base: Place;
  head: Place;
}

export type Forge = GitHubForge | { kind: 'other'; remote: Remote };

const REPOSITORY = /^[\w-][\w.-]*\/(?!\.\.?$)[\w.-]+$/;

export const isRepositoryName = (name: string): boolean => REPOSITORY.test(name);

/** Tells from the remotes where a repository's pull requests go. It sends nothing. */
export async function findForge(git: Git, access: GitHubAccess): Promise<Forge> {
  const [remote, ...others] = await remotesOf(git);
  if (!remote) throw new Failure('refused', 'This repository has no remote. Add one with git remote add origin URL.');

  async function locate(it: Remote, used: Address | undefined): Promise<(Place & { server: Server }) | undefined> {
    for (const address of [used, it.written]) {
      const server = address && REPOSITORY.test(address.path) && (await access.serverAt(address.site));
      if (server) return { server, repository: address.path, remote: it };
    }
    return undefined;
  }

  const named = access.namedRepository();
  if (named && !isRepositoryName(named)) throw new Failure('refused', 'GITHUB_REPOSITORY must be owner/name.');
  const head = await locate(remote, remote.pushesTo);
  if (!head) {
    if (!named) return { kind: 'other', remote };
    const place = { repository: named, remote };
    return { kind: 'github', server: access.usualServer(), base: place, head: place };
  }
  const parent = ['upstream', 'origin'].flatMap((name) => others.find((it) => it.name === name) ?? [])[0] ?? remote;
  const located = await locate(parent, parent.fetchesFrom);
  const base = located?.server.site === head.server.site ? located : head;
  const target = { ...base, repository: named ?? base.repository };
  return {
    kind: 'github',
    server: head.server,
    base: target,
    head: base.repository === head.repository ? target : head,
  };
}
