import type { Entry, PlanStep } from '../agent/journal/entries';
import { escapeLinkText, escapeMarkdown, paragraphs } from '../base/markdown';
import type { Answer, SessionUpdate } from '../linear/agent-session';
import { checkTitle } from '../proof/records';
import type { RunListener } from '../runs/host';
import type { Attempt } from '../runs/records';
import { line, section } from '../runs/reporting/markdown';
import { checkLine, headingOf } from '../runs/reporting/report';
import { OUTCOME_NAMES, spendText } from '../runs/text';
import type { Feed } from './feed';

/** For the outcomes that `headingOf` would call a failure. */
const OWN_HEADINGS: Partial<Record<string, string>> = {
  lost: 'The issue was taken away',
  elsewhere: OUTCOME_NAMES.elsewhere,
};

const STATUSES = { pending: 'pending', doing: 'inProgress', done: 'completed' } as const;
const OUTCOMES = { passed: 'Passed', failed: 'Failed', not_run: 'Not checked' };

export function showEntry(feed: Feed, entry: Entry): void {
  if (entry.type === 'result' && !entry.plan && !entry.question)
    feed.step(entry.line.verb, entry.line.subject, entry.line.remark);
}

/** Shows a run's plan, steps and pauses in the session. */
export function showRun(feed: Feed, opensPullRequest: boolean): Required<RunListener> {
  let steps: PlanStep[] = [];
  let shown: Attempt | undefined;
  const showPlan = (): void => shown && feed.update({ plan: planOf(shown, steps, opensPullRequest) });

  return {
    onRun({ pause }) {
      if (pause?.failure) feed.status(`Paused. ${pause.failure.message}`);
    },
    onAttempt(attempt) {
      const added = attempt.checks.filter((check) => shown?.id === attempt.id && !shown.checks.includes(check));
      for (const check of added) feed.step(OUTCOMES[check.outcome], checkTitle(check));
      shown = attempt;
      showPlan();
    },
    onEntry(_, entry) {
      showEntry(feed, entry);
      if (entry.type !== 'result' || !entry.plan) return;
      steps = entry.plan;
      showPlan();
    },
    onProgress(_, progress) {
      if (progress.type === 'working' && progress.activity) feed.doing(progress.activity);
    },
  };
}

/** The agent's own checklist, and then what the program does with its work. */
function planOf(attempt: Attempt, steps: PlanStep[], opensPullRequest: boolean): SessionUpdate['plan'] {
  const { step, outcome, issue, checks, pullRequest } = attempt;
  const isProven = outcome?.status === 'proven' || outcome?.status === 'done';
  const isWritten =
    step === 'prove' || step === 'merge' || (outcome !== undefined && checks.some((it) => it.kind === 'check'));
  const statusOf = (isDone: boolean, isDoing: boolean): 'completed' | 'inProgress' | 'pending' =>
    isDone ? 'completed' : isDoing ? 'inProgress' : 'pending';
  const own = steps.flatMap(({ text, status }) => (text.trim() ? { content: text, status: STATUSES[status] } : []));
  return [
    ...(own.length > 0 ? own : [{ content: `Implement ${issue.identifier}`, status: statusOf(isWritten, !outcome) }]),
    { content: 'Prove it, and run the checks', status: statusOf(isProven, step === 'prove') },
    ...(opensPullRequest ? [{ content: 'Open the pull request', status: statusOf(Boolean(pullRequest), false) }] : []),
  ];
}

/** For an attempt that has ended. */
export function outcomeAnswer(attempt: Attempt): Answer {
  const { outcome, question, submission, checks, pullRequest, pullRequestProblem, branch, commit, base } = attempt;
  if (question) return { type: 'elicitation', body: escapeMarkdown(question.text), options: question.options };
  const { status, reasons } = outcome ?? { status: 'failed', reasons: [] };
  const label = pullRequest?.number === undefined ? 'Open the merge request' : `Pull request #${pullRequest.number}`;
  const where = pullRequest?.url
    ? `[${escapeLinkText(label)}](<${pullRequest.url}>)`
    : commit !== base && status !== 'elsewhere' && `The work is on the server, on the branch \`${branch}\`.`;
  const body = paragraphs(
    `**${OWN_HEADINGS[status] ?? headingOf(attempt, status)}**`,
    ...reasons.map(line),
    submission && escapeMarkdown(submission.summary),
    section('Checks', checks.map(checkLine)),
    where,
    pullRequestProblem && line(pullRequestProblem),
    `Cost: ${spendText(attempt.spend)}. Reply here to send it back with a note.`,
  );
  return { type: status === 'failed' ? 'error' : 'response', body };
}
