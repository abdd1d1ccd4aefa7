import { Failure } from '../../base/failure';
import { type Git, records } from '../../base/git';
import { messageStyleOf, subjectIn } from '../../git/message-style';
import type { Issue } from '../../linear/issue';
import { identifierInBranch } from '../../linear/issues/mentions';
import type { Tracker } from '../../linear/tracker';
import type { PullRequest } from '../records';
import { whyUnproven } from './body';
import type { Proposal } from './open';

const LISTED_COMMITS = 30;
/** The last paragraph of a commit's message, when it is such as `Signed-off-by: …`. */
const TRAILERS = /(^|\n\n)([\w-]+: .*\n?)+$/;

/** A title in the style of the repository's commits, since a squash makes it one. */
async function titleFor(git: Git, { title, identifier, labels }: Issue): Promise<string> {
  return subjectIn(await messageStyleOf(git), { title, identifier, labels: labels.map(({ name }) => name) });
}

/** Proposes a branch as the user has committed it. `known` are Throughline's pull requests, newest first. */
export async function proposeBranch(
  { git, tracker, known }: { git: Git; tracker: Tracker; known: PullRequest[] },
  branch: string,
  signal?: AbortSignal,
): Promise<Proposal> {
  const commit = await git(['rev-parse', '--verify', `refs/heads/${branch}`]);
  const earlier = known.find((it) => it.branch === branch && (it.state === 'open' || it.pushed.commit === commit));
  const proposal = { branch, commit, origin: { kind: 'user' as const } };
  const byHand = async (): Promise<Proposal['report']> => ({ summary: await summaryOf(git, branch), checks: [] });
  if (!earlier) {
    const issue = await issueOf(tracker, branch, signal);
    return { ...proposal, issues: [issue], title: await titleFor(git, issue), report: await byHand() };
  }
  const { issues, title, origin, pushed } = earlier;
  // Checks speak only for the commit that they ran on, and a commit by hand proves nothing.
  const added =
    origin.kind === 'user' ? await byHand() : { ...pushed.report, checks: [], unproven: whyUnproven(pushed.report) };
  return { ...proposal, issues, title, report: pushed.commit === commit ? pushed.report : added };
}

async function issueOf(tracker: Tracker, branch: string, signal?: AbortSignal): Promise<Issue> {
  const found = await tracker.issueForBranch(branch, signal);
  if (found) return found;
  const keys = (await tracker.teams(signal)).map(({ key }) => key);
  const identifier = identifierInBranch(branch, keys);
  if (identifier) return tracker.issue(identifier, signal);
  const example = `${(keys[0] ?? 'eng').toLowerCase()}-42`;
  throw new Failure('not_found', `The branch ${branch} names no issue. Switch to one that does, such as ${example}.`);
}

/** What the branch's own commits say. */
export async function summaryOf(git: Git, branch: string): Promise<string> {
  const own = [`refs/heads/${branch}`, '--not', `--exclude=*/${branch}`, '--remotes', '--'];
  const options = ['-z', '--reverse', '--no-merges', `-${LISTED_COMMITS}`, '--format=%s%n%b'];
  const commits = records(await git(['log', ...options, ...own])).map((message) => {
    const [subject = '', ...body] = message.split('\n');
    return { subject, body: body.join('\n').trim().replace(TRAILERS, '') };
  });
  const [only] = commits;
  if (only && commits.length === 1) return only.body || only.subject;
  return commits.map(({ subject }) => `- ${subject}`).join('\n');
}
