import { Failure } from '../../base/failure';
import { shorten } from '../../base/text';
import { type IssueName, issueNameOf } from '../../linear/issue';
import type { Client } from '../client/client';
import { refusalOf } from '../client/failures';
import { findPull, type Pull, pullSchema, readPull, readRepository, readTemplate, setDraft } from '../client/pulls';
import { writeOnce } from '../client/write-once';
import type { PullRequest, Records, Report } from '../records';
import { describedBody, newBody, updatedBody, whyUnproven } from './body';
import { inertTitle } from './inert-text';

const TITLE_BYTES = 250;

/** A branch's work, to be shown in its one pull request. */
export interface Proposal {
  branch: string;
  /** What to push. By default, the tip of the local branch. */
  commit?: string;
  issues: IssueName[];
  origin: PullRequest['origin'];
  /** `title` and `base` apply only to a new pull request. `base` is the default branch unless it is given. */
  title: string;
  base?: string;
  report: Report;
  /** Left out, a draft that Throughline made becomes ready, and a person's choice stands. Unproven work is a draft. */
  draft?: boolean;
  /** What the user typed over the preview. It is sent to an existing pull request too. See `descriptionIn`. */
  edited?: { title?: string; description?: string; base?: string };
  /** Opens no new pull request if the branch's last one has ended, even for new commits. */
  onlyUpdate?: boolean;
}

/** What opening would send. */
export interface Preview {
  /** `owner/name`. */
  repository: string;
  title: string;
  body: string;
  base: string;
  isDraft: boolean;
  /** The open pull request that would be updated. */
  existing?: { number: number; url: string };
}

export interface Target {
  client: Client;
  records: Records;
  /** The repository that branches are pushed to, by its present name. */
  headRepository: string;
  redact: (text: string) => Promise<string>;
}

interface Plan {
  preview: Preview;
  head: string;
  /** The open pull request, else the latest. */
  last: Pull | undefined;
  report: Report;
  asDraft: boolean;
}

/** Refuses a branch that work is merged into, since pushing to it would skip the review. */
export function requireOwnBranch(branch: string, bases: (string | undefined)[]): void {
  if (!bases.includes(branch)) return;
  const message = `A pull request needs a branch of its own, and work is merged into ${branch}. Switch to a new branch first.`;
  throw new Failure('refused', message, { code: 'protected_branch' });
}

export async function planOpening(target: Target, proposal: Proposal): Promise<Plan> {
  const { client, records, headRepository, redact } = target;
  const { branch, draft, edited = {} } = proposal;
  const head = `${headRepository.split('/')[0] ?? ''}:${branch}`;
  const repository = await readRepository(client);
  const last = await findPull(client, head);
  const open = last?.state === 'open' ? last : undefined;
  const base = edited.base ?? open?.base ?? proposal.base ?? repository.defaultBranch;
  if (repository.name === headRepository) requireOwnBranch(branch, [base, repository.defaultBranch]);

  const report = await redacted(proposal.report, redact);
  const identifiers = proposal.issues.map(({ identifier }) => identifier);
  const asDraft = draft === true || whyUnproven(report) !== undefined;
  const askedBefore = (await records.list()).find(({ number }) => number === open?.number)?.pushed.asDraft ?? false;
  // Only a change in what we ask for overrules what a person has chosen on GitHub.
  const isDraft = open && draft === undefined && asDraft === askedBefore ? open.isDraft : asDraft;
  const ownTitle = shorten(inertTitle(await redact(proposal.title), identifiers), TITLE_BYTES);
  const ownBody = async (): Promise<string> =>
    open ? updatedBody(open.body, report, identifiers) : newBody(await readTemplate(client), report, identifiers);
  const preview = {
    repository: repository.name,
    title: edited.title === undefined ? (open?.title ?? ownTitle) : await redact(edited.title),
    body:
      edited.description === undefined
        ? await ownBody()
        : describedBody(await redact(edited.description), report, identifiers),
    base,
    isDraft,
    existing: open && { number: open.number, url: open.url },
  };
  return { preview, head, last, report, asDraft };
}

/** Redacts a report. Call it before the text is cut or escaped, which could make a secret unrecognisable. */
async function redacted(report: Report, redact: Target['redact']): Promise<Report> {
  const checks = report.checks.map(async ({ name, passed, result }) => ({
    name: await redact(name),
    passed,
    result: result && (await redact(result)),
  }));
  const [summary, unproven] = await Promise.all([redact(report.summary), report.unproven && redact(report.unproven)]);
  return { ...report, summary, unproven, checks: await Promise.all(checks) };
}

/** `ended`: the pull request has been merged or closed, and no other was opened. */
export type Outcome = 'opened' | 'updated' | 'ended';

/** Pushes, and opens or updates the branch's pull request. Any step can be repeated, by any process. */
export async function openPullRequest(
  target: Target,
  proposal: Proposal & { commit: string },
  push: () => Promise<unknown>,
): Promise<{ outcome: Outcome; pullRequest: PullRequest }> {
  const { client, records } = target;
  const { branch, commit, issues, origin, onlyUpdate } = proposal;
  const plan = await planOpening(target, proposal);
  const { last, report, asDraft } = plan;
  if (onlyUpdate && !last) throw new Failure('not_found', `${branch} has no pull request to update.`);
  // Others may have added commits to it since our last push.
  const ours = (await records.list()).find(({ number }) => number === last?.number)?.pushed.commit;
  const hasEnded = last && last.state !== 'open' && (onlyUpdate || [last.commit, ours].includes(commit));
  if (!hasEnded) await push();

  let pull: Pull;
  if (hasEnded) pull = last;
  else if (last?.state !== 'open') pull = await create(target, plan);
  // A push can take minutes, in which a person may have edited the body.
  else pull = await update(client, last, (await planOpening(target, proposal)).preview);

  const { number, url, title, base, state, isDraft } = pull;
  const pullRequest = await records.save(number, (current) => {
    const known = current?.issues ?? [];
    const added = issues.filter(({ id }) => !known.some((it) => it.id === id));
    return {
      ...{ number, url, title, branch, base, state, isDraft },
      issues: [...known, ...added.map(issueNameOf)],
      // A push by hand does not take the pull request away from its chat or its run.
      origin: current && origin.kind === 'user' ? current.origin : origin,
      pushed: hasEnded && current ? current.pushed : { commit, report, asDraft },
      status: hasEnded || current?.status?.commit === commit ? current?.status : undefined,
    };
  });
  return { outcome: state !== 'open' ? 'ended' : last?.state === 'open' ? 'updated' : 'opened', pullRequest };
}

async function create({ client, headRepository }: Target, { preview, head }: Plan): Promise<Pull> {
  const { repository, title, body, base, isDraft: draft } = preview;
  const isOwnersFork = headRepository !== repository && head.startsWith(`${repository.split('/')[0] ?? ''}:`);
  const fields = { title, body, base, head, draft, ...(isOwnersFork && { head_repo: headRepository }) };
  try {
    return await writeOnce(
      () => client.rest('POST /pulls', fields, pullSchema),
      () => findPull(client, head).then((found) => (found?.state === 'open' ? found : undefined)),
    );
  } catch (error) {
    if (!refusalOf(error)?.said.startsWith('No commits between')) throw error;
    const message = `The branch has no commit that ${base} lacks. Commit your changes, then try again.`;
    throw new Failure('refused', message, { code: 'no_commits' });
  }
}

async function update(client: Client, { number }: Pull, preview: Preview): Promise<Pull> {
  const pull = await readPull(client, number);
  if (preview.existing?.number !== number || pull.state !== 'open') return pull;
  const differing = (now: Pull): ('title' | 'body' | 'base')[] =>
    (['title', 'body', 'base'] as const).filter((field) => now[field].replaceAll('\r', '') !== preview[field]);

  const fields = Object.fromEntries(differing(pull).map((field) => [field, preview[field]]));
  if (differing(pull).length > 0) {
    await writeOnce<unknown>(
      () => client.rest('PATCH /pulls/{pull_number}', { ...fields, pull_number: number }, pullSchema),
      async () => differing(await readPull(client, number)).length === 0 || undefined,
    );
  }
  await setDraft(client, pull, preview.isDraft);
  return { ...pull, ...fields, isDraft: preview.isDraft };
}
