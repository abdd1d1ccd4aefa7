import { keylessEnv } from '../app/app';
import { Failure } from '../base/failure';
import { gitIfRepository, gitIn } from '../base/git';
import { proposeBranch } from '../github/opening/branch-proposal';
import type { Outcome } from './arguments';
import type { PrArgs } from './commands';
import type { Host } from './host';
import { plainLine } from './terminal/text';

/** The address goes to stdout, and all else to stderr. */
export async function pr(args: PrArgs, host: Host): Promise<Outcome> {
  const { root, screen, signal } = host;
  const env = keylessEnv(host.credentials);
  const branch = await gitIfRepository(root, ['branch', '--show-current'], { env });
  if (branch === undefined) throw new Failure('refused', `${host.folder} is not in a git repository.`);
  if (!branch) throw new Failure('refused', 'No branch is checked out. Switch to the issue’s branch.');

  const git = gitIn(root, { env });
  const pullRequests = await host.pullRequests(root);
  const [known, { tracker }] = await Promise.all([pullRequests.list(), host.linear()]);
  screen.status('Finding the issue');
  const proposal = await proposeBranch({ git, tracker, known }, branch, signal);
  screen.status(`Pushing ${plainLine(branch)}`);
  const opened = await pullRequests.open({ ...proposal, draft: args.draft }, signal);
  screen.status();
  if (await git(['status', '--porcelain'])) screen.warn('Your uncommitted changes are not part of it.');

  if (opened.outcome === 'pushed') {
    const next = opened.url ? ' Open the request at this address.' : '';
    screen.say(plainLine(`Pushed ${branch} to ${opened.remote}, which is not on GitHub.${next}`));
    if (opened.url) screen.result(plainLine(opened.url));
    return 'done';
  }
  const { outcome, pullRequest, linearFailure } = opened;
  const { number, state, isDraft, issues, url } = pullRequest;
  const names = issues.map(({ identifier }) => identifier).join(', ');
  const reopen = state === 'closed' ? ' Reopen it on GitHub, or commit more for a new one.' : '';
  const said =
    outcome === 'ended'
      ? `Pull request #${number} was ${state} with these commits.${reopen}`
      : `${outcome === 'opened' ? 'Opened' : 'Updated'} ${isDraft ? 'draft ' : ''}pull request #${number} for ${names}.`;
  screen.say(plainLine(said));
  screen.result(plainLine(url));
  if (linearFailure)
    screen.problem(`${names} was not updated. ${host.explainFailure(linearFailure)} Then run this again.`);
  return linearFailure || state === 'closed' ? 'unfinished' : 'done';
}
