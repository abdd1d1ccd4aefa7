import { Failure } from '../base/failure';
import type { Git } from '../base/git';
import { type Address, type Remote, remotesOf } from '../git/remote-address';
import type { GitHubAccess, Server } from './access';

/** A repository on GitHub, and the remote that leads to it. */
export interface Place {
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
  if (named && !REPOSITORY.test(named)) throw new Failure('refused', 'GITHUB_REPOSITORY must be owner/name.');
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
  return { kind: 'github', server: head.server, base: target, head: base.repository === head.repository ? target : head };
}

/** The page on another forge at which a pushed branch becomes a request. Undefined for a remote that is a folder. */
export function requestPage({ pushesTo, written }: Remote, branch: string, base: string | undefined): string | undefined {
  const address = pushesTo ?? written;
  if (!address) return undefined;
  const page = `${address.site}/${address.path}`;
  const query = (from: string, to: string): string =>
    new URLSearchParams({ [from]: branch, ...(base && { [to]: base }) }).toString();
  if (address.site.includes('gitlab')) {
    return `${page}/-/merge_requests/new?${query('merge_request[source_branch]', 'merge_request[target_branch]')}`;
  }
  if (address.site.endsWith('//bitbucket.org')) return `${page}/pull-requests/new?${query('source', 'dest')}`;
  if (address.path.includes('/_git/')) return `${page}/pullrequestcreate?${query('sourceRef', 'targetRef')}`;
  if (!/codeberg|gitea|forgejo|github/.test(address.site)) return page;
  return `${page}/compare/${[base ?? [], branch].flat().map(encodeURIComponent).join('...')}`;
}
