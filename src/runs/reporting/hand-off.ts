import { paragraphs } from '../../base/markdown';
import { plural, shorten } from '../../base/text';
import { createQueue } from '../../base/waiting';
import { deliverTopicComment } from '../../linear/issues/deliver';
import type { CheckRecord } from '../../proof/records';
import { listBacklog } from '../backlog';
import { type PreparedRun, remark } from '../context';
import type { Attempt, Run, RunEnding } from '../records';
import { attemptTitle, OUTCOME_NAMES, spendText } from '../text';
import { line, section } from './markdown';

const MAX_LINES = 40;
const MAX_NOTES = 8;

// Issues that end together would otherwise overwrite each other's lines.
const inTurn = createQueue();

/** Posts the run's one comment on the project's META issue, or updates it. It is called after each issue. */
export async function handOff(run: PreparedRun, runId: string, ending?: RunEnding): Promise<void> {
  const { project, host } = run;
  if (!project) return;
  const { progress } = await listBacklog(run);
  await run.save({ project: progress });
  const { meta } = project;

  await run.linear((tracker, signal) =>
    inTurn(async () => {
      const record = await host.runs.runs.read(runId);
      const found = await Promise.all((record?.workIds ?? []).map((id) => host.runs.attempts.read(id)));
      const attempts = found.filter(
        (attempt): attempt is Attempt => attempt?.runId === runId && attempt.mergesInto !== undefined,
      );
      if (!record || attempts.length === 0) return;
      if (!meta)
        return remark(run, 'The project has no META issue, so there is no hand-off. Plan its spec again to get one.');
      signal.throwIfAborted();
      const body = handOffText({ ...record, project: progress, ending: ending ?? record.ending }, attempts);
      const comment = { issue: meta, topic: `hand-off of ${runId}`, body, replace: true };
      const { comments } = await tracker.issueDetail(meta.id, signal);
      const keepNotes = (existing: string): string => paragraphs(body, ...notesAround(existing));
      const posted = (await deliverTopicComment(tracker, comment, keepNotes, comments)).comment;
      project.handOffs = [...comments.filter(({ id }) => id !== posted.id), posted];
    }),
  );
}

/** What the user has written above a hand-off's heading, and below its last line. */
function notesAround(comment: string): string[] {
  const parts = comment.split(/^### Hand-off$[^]*?\n\n[^\n]*\bCost: .*$/m);
  return parts.length > 1 ? parts.map((part) => part.trim()) : [];
}

/** The comment's text. The notes come first, since a later run's agent is shown only the start of a long one. */
function handOffText(run: Run, attempts: Attempt[]): string {
  const { project, ending, options } = run;
  const done = attempts.filter(({ outcome }) => outcome?.status === 'done');
  const notes = attempts.flatMap((attempt) =>
    attempt.submission?.notes ? [`${attempt.issue.identifier}: ${shorten(attempt.submission.notes, 600)}`] : [],
  );
  const statusLine = (attempt: Attempt): string => {
    const { status, reasons = [] } = attempt.outcome ?? {};
    return `${attemptTitle(attempt)}: ${status ? OUTCOME_NAMES[status] : 'Unfinished'}, on ${attempt.branch}. ${shorten(reasons.join(' '), 300)}`;
  };
  const list = (heading: string, items: string[]): string => section(heading, items.slice(-MAX_LINES).map(line));

  return paragraphs(
    '### Hand-off',
    project &&
      `**Progress:** ${project.done} of ${plural(project.total, 'issue')} done, on \`${project.branch}\`${options.push || done.some((it) => it.pullRequest) ? '' : ' (not pushed)'}.`,
    list('Notes for next time', [
      ...notes.slice(-MAX_NOTES),
      ...attempts.filter((attempt) => !done.includes(attempt)).map(statusLine),
    ]),
    list(
      'Completed',
      done.map((attempt) => `${attemptTitle(attempt)} (${attempt.commit?.slice(0, 7) ?? ''})`),
    ),
    list('Verification', [
      ...(run.checks.length > 0 ? [`Before the work: ${tally(run.checks)}`] : []),
      ...attempts
        .filter(({ checks }) => checks.length > 0)
        .map((attempt) => `${attemptTitle(attempt)}: ${tally(attempt.checks)}`),
    ]),
    [ending && line(ending.message), `Cost: ${spendText(run.spend)}.`].filter(Boolean).join(' '),
  );
}

function tally(checks: CheckRecord[]): string {
  return `${checks.filter(({ outcome }) => outcome === 'passed').length} of ${plural(checks.length, 'check')} passed`;
}
