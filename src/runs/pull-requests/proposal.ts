import { addSpend, NO_SPEND } from '../../base/cost';
import { Failure, unlessNotFound } from '../../base/failure';
import { escapeMarkdown } from '../../base/markdown';
import { subjectIn } from '../../git/message-style';
import type { ProjectGit } from '../../git/project-git';
import type { Proposal } from '../../github/opening/open';
import type { Report } from '../../github/records';
import type { IssueName } from '../../linear/issue';
import type { AskLinear } from '../../linear/tracker';
import { type CheckRecord, checkTitle } from '../../proof/records';
import type { BacklogHost } from '../host';
import type { Attempt } from '../records';
import { trailerOf } from '../working/commits';

const CHANGED_SINCE = 'The branch has changed since Throughline checked it.';

export type RunProposal = Proposal & { commit: string };

const rowsOf = (checks: CheckRecord[], prefix = ''): Report['checks'] =>
  checks.map((it) => ({
    name: prefix + checkTitle(it),
    passed: it.outcome === 'passed',
    result: it.outcome === 'not_run' ? `Not checked. ${it.message}` : it.message,
  }));

/** The remote's branch that the run was told to start from. Otherwise a pull request goes into the default one. */
async function baseOf({ runs }: BacklogHost, git: ProjectGit, runId: string | undefined): Promise<string | undefined> {
  const { options, base } = (runId && (await runs.runs.read(runId))) || {};
  if (options?.base === undefined || !base || base.name === 'HEAD') return undefined;
  for (const name of [base.name, base.name.replace(/^[^/]+\//, '')]) if ((await git.tips(name)).remote) return name;
  return undefined;
}

/** An issue's work. Its checks speak only for the commit that they ran on. */
export async function proposeAttempt(
  host: BacklogHost,
  git: ProjectGit,
  attempt: Attempt,
  commit = attempt.commit ?? '',
): Promise<RunProposal> {
  const { id, issue, branch, outcome, submission, round, spend } = attempt;
  const { status, reasons = [] } = outcome ?? {};
  const pointedOut = reasons.map((result) => ({ name: 'For the reviewer', passed: true, result }));
  const proof =
    commit !== attempt.commit
      ? { checks: [], unproven: CHANGED_SINCE }
      : status === 'proven'
        ? { checks: [...rowsOf(attempt.checks), ...pointedOut] }
        : { checks: rowsOf(attempt.checks), unproven: reasons.join(' ') || 'It was not checked.' };
  const summary = (round?.before.submission ?? submission)?.summary ?? escapeMarkdown(issue.title);
  return {
    branch,
    commit,
    base: await baseOf(host, git, attempt.runId),
    issues: [issue],
    origin: { kind: 'run', id, folder: host.path },
    title: subjectIn(await git.messageStyle(attempt.base ?? commit), issue),
    report: { summary, costUsd: spend.usd, ...proof },
  };
}

/** All that a planned project's integration branch has, and neither the base nor a merged pull request. */
export async function proposeProject(
  { host, git, linear }: { host: BacklogHost; git: ProjectGit; linear: AskLinear },
  project: { name: string; branch: string },
  signal: AbortSignal,
): Promise<RunProposal> {
  const { branch } = project;
  const commit = (await git.tips(branch)).local;
  if (!commit) throw new Failure('not_found', `The branch ${branch} no longer exists.`);
  const pulls = await host.pullRequests();
  const origin = { kind: 'run' as const, folder: host.path };
  const all = await host.runs.attempts.list();
  const given = await baseOf(host, git, all.find(({ mergesInto }) => mergesInto === branch)?.runId);
  const bare = {
    branch,
    commit,
    base: given,
    origin,
    issues: [],
    title: project.name,
    report: { summary: '', checks: [] },
  };
  const base = (await pulls.preview(bare, signal))?.base;
  if (!base) return bare;

  const merged = (await pulls.list()).filter((it) => it.branch === branch && it.state === 'merged');
  const baseTip = await pulls.fetch('base', base, signal);
  const commits = await git.commitsOnlyIn(commit, [
    baseTip,
    ...merged.map((it) => it.status?.commit ?? it.pushed.commit),
  ]);
  const trailers = commits.reverse().flatMap((it) => trailerOf(it) ?? []);
  const spent = all.filter(({ id }) => trailers.some(({ work }) => work === id));
  const issues: (IssueName & { proven?: Attempt })[] = [];
  for (const id of new Set(trailers.map((it) => it.issue))) {
    const known = all.find((it) => it.issue.id === id && it.mergesInto === branch && it.outcome?.status === 'done');
    // Another machine may have done it.
    const issue = known?.issue ?? (await linear((tracker) => unlessNotFound(tracker.issue(id, signal))));
    if (issue && known?.kind !== 'set_up') issues.push({ ...issue, proven: known });
  }

  const latest = all.find(
    (it) => it.commit === commit && (it.outcome?.status === 'done' || it.step === 'merge') && it.checks.length > 0,
  );
  const isProof = ({ kind }: CheckRecord): boolean => ['proof', 'proof_on_base', 'review'].includes(kind);
  // A browser that is not there keeps nothing from being merged, so it makes no draft either.
  const ofBranch = latest?.checks.filter((it) => !isProof(it) && it.outcome !== 'not_run') ?? [];
  const proofs = issues.flatMap(({ identifier, proven }) =>
    proven?.isApproved
      ? [{ name: identifier, passed: true, result: 'A person approved it, in place of a proof.' }]
      : rowsOf(proven?.checks.filter(isProof) ?? [], `${identifier}: `),
  );
  const isCostKnown = trailers.every(({ work }) => spent.some(({ id }) => id === work));
  return {
    ...bare,
    issues,
    origin: { ...origin, id: (latest ?? issues.findLast(({ proven }) => proven)?.proven)?.id },
    title: subjectIn(await git.messageStyle(baseTip), { title: project.name }),
    report: {
      summary: issues.map(({ identifier, title }) => `- ${identifier} ${escapeMarkdown(title)}`).join('\n'),
      checks: [...rowsOf(ofBranch), ...proofs],
      costUsd: isCostKnown ? spent.map((it) => it.spend).reduce(addSpend, NO_SPEND).usd : null,
      unproven: latest ? undefined : CHANGED_SINCE,
    },
  };
}
