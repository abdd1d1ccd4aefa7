import { failedAs, Failure } from '../../base/failure';
import { type Git, gitFailure, PLAIN_FETCH } from '../../base/git';
import { shorten } from '../../base/text';
import { type Env, gitSettingsEnv } from '../../shell/environment';
import type { Token } from '../access';
import { rateLimited, tokenRejected } from '../client/failures';

/** A remote, and how git signs in to it. With no login, that is the user's own ssh key or credential helper. */
export interface Route {
  git: Git;
  env: Env;
  remote: string;
  login?: { url: string; token: Token };
  signal?: AbortSignal;
}

/** The token travels in git's environment, for this one address. No hook, helper or redirect gets it. */
function loginEnv({ env, login }: Route): Env {
  if (!login) return {};
  const basic = Buffer.from(`x-access-token:${login.token.value}`).toString('base64');
  const settings = gitSettingsEnv(env, [
    // An empty value drops the header that a CI checkout has left in the configuration.
    [`http.${login.url}.extraHeader`, ''],
    [`http.${login.url}.extraHeader`, `Authorization: Basic ${basic}`],
    [`http.${login.url}.followRedirects`, 'false'],
    ['credential.helper', ''],
    ['core.askPass', ''],
  ]);
  return { ...settings, GIT_ASKPASS: '', SSH_ASKPASS: '', GIT_TRACE_REDACT: '1' };
}

export async function transfer(route: Route, command: string[], refspec: string, branch: string): Promise<string> {
  const { git, remote, login, signal } = route;
  const answer = await git.attempt([...command, '--', login?.url ?? remote, refspec], { env: loginEnv(route), signal });
  const said = `${answer.stderr}\n${answer.bytes.toString()}`;
  if (answer.ok) return said;
  throw failureFor(said, route, branch) ?? gitFailure(command[0] ?? '', answer, 'unavailable');
}

const asSentence = (text: string): string => text.replace(/[^.!?]$/, '$&.');

function failureFor(said: string, { remote, login }: Route, branch: string): Failure | undefined {
  const lines = [...said.matchAll(/^(?:remote|ERROR): +(?:error: )?(\S.*?)\s*$/gm)].map(([, line]) => line);
  const reason = asSentence(shorten(lines.join(' ') || (/\[remote rejected\] \((.*)\)/.exec(said)?.[1] ?? ''), 600));
  const kept = 'Your commits are still here.';
  if (/\[rejected\]|cannot lock ref|failed to update ref|incorrect old value/.test(said)) {
    const message = `${branch} on ${remote} has commits that yours lacks, so nothing was pushed. Merge them in, then try again.`;
    return new Failure('conflict', message, { code: 'branch_behind' });
  }
  if (/GH006|protected branch/i.test(said) || (said.includes('GH013') && !/push protection/i.test(said))) {
    const message = `${branch} is protected on ${remote}: ${reason} ${kept} Meet that rule, or use another branch.`;
    return new Failure('refused', message, { code: 'protected_branch' });
  }
  if (said.includes('[remote rejected]')) {
    return new Failure('refused', `${remote} rejected the push of ${branch}: ${reason} ${kept}`, {
      code: 'push_rejected',
    });
  }
  if (/error: 429|rate limit/i.test(said)) return new Failure(...rateLimited());
  if (/error: 403|Permission to .* denied|marked as read only|Repository not found/i.test(said)) {
    const who = login ? `The token from ${login.token.source}` : 'Your git login';
    const message = `${who} may not write to ${remote}. ${kept} Give it write access to the contents, or push to a fork.`;
    return new Failure('unauthorized', message, { code: 'github_read_only' });
  }
  if (/Authentication failed|could not read (Username|Password)|Permission denied \(|Host key verif/.test(said)) {
    if (login) return new Failure(...tokenRejected(login.token.source));
    const message = `Git could not sign in to ${remote}. ${kept} Check that git push works in a terminal with no question asked.`;
    return new Failure('unauthorized', message, { code: 'push_rejected' });
  }
  if (said.includes("couldn't find remote ref")) return new Failure('not_found', `${remote} has no branch ${branch}.`);
  return undefined;
}

const tracking = ({ remote }: Route, branch: string): string => `refs/remotes/${remote}/${branch}`;

/** Never forces. Gives what git and the server printed. */
export async function pushBranch(route: Route, commit: string, branch: string): Promise<string> {
  const command = ['push', '--porcelain', '--no-verify', '--no-follow-tags', '--recurse-submodules=no'];
  const push = (): Promise<string> => transfer(route, command, `${commit}:refs/heads/${branch}`, branch);
  // A push whose reply was lost, or that raced with the same push from another process, is up to date the second time.
  const said = await push().catch((error: unknown) => {
    if (failedAs(error, 'unavailable', 'conflict')) return push();
    throw error;
  });
  await route.git(['update-ref', tracking(route, branch), commit]);
  return said;
}

/** Lets the user's own `git push` and `git pull` work on a branch that we have pushed first. */
export async function trackIfNew(route: Route, branch: string): Promise<void> {
  const { git } = route;
  if ((await git.attempt(['config', `branch.${branch}.merge`])).ok) return;
  // It fails where there is no such local branch, or the clone follows only one.
  await git.attempt(['branch', `--set-upstream-to=${tracking(route, branch)}`, '--', branch]);
}

/** Brings a branch of the remote here, and gives its commit. No local branch moves. */
export async function fetchBranch(route: Route, branch: string): Promise<string> {
  const command = ['fetch', ...PLAIN_FETCH];
  await transfer(route, command, `+refs/heads/${branch}:${tracking(route, branch)}`, branch);
  return route.git(['rev-parse', tracking(route, branch)]);
}
