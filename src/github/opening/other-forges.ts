import type { Git } from '../../base/git';
import type { Remote } from '../../git/remote-address';
import { type Proposal, requireOwnBranch } from './open';

/** Pushes to a forge that is not GitHub, and gives the address at which the user opens the request. */
export async function pushElsewhere(
  git: Git,
  remote: Remote,
  { branch, base: proposed, edited }: Proposal,
  push: () => Promise<string>,
): Promise<string | undefined> {
  const base = edited?.base ?? proposed;
  const usual = await git(['for-each-ref', '--format=%(symref:lstrip=3)', `refs/remotes/${remote.name}/HEAD`]);
  requireOwnBranch(branch, [base, ...(usual ? [usual] : ['main', 'master'])]);
  // Most forges print the address themselves.
  const printed = /^remote: +(https?:\/\/\S*(?:merge_requests|pull|compare)\S*)/m.exec(await push())?.[1];
  return printed ?? requestPage(remote, branch, base);
}

/** The page on another forge at which a pushed branch becomes a request. Undefined for a remote that is a folder. */
function requestPage({ pushesTo, written }: Remote, branch: string, base: string | undefined): string | undefined {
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
