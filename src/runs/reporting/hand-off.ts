import { paragraphs } from '../../base/markdown';
import { plural, shorten } from '../../base/text';
import { createQueue } from '../../base/waiting';
import { deliverTopicComment } from '../../linear/issues/deliver';
import { listBacklog } from '../backlog';
import { remark, type Running } from '../context';
import type { CheckRecord, Run, RunEnding, Work } from '../records';
import { OUTCOME_NAMES, spendText, workTitle } from '../text';
import { line, section } from './markdown';

const MAX_LINES = 40;
const MAX_NOTES = 8;

// Issues that end together would otherwise overwrite each other's lines.
const inTurn = createQueue();

/** Step 7. A run has one comment on the META issue, which it brings up to date after each issue. */
export async function handOff(run: Running, runId: string, ending?: RunEnding): Promise<void> {
  const { project, host } = run;
  if (!project) return;
  const { progress } = await listBacklog(run);
  await run.save({ project: progress });
  const { meta } = project;

  await run.linear((tracker, signal) =>
    inTurn(async () => {
      const record = await host.runs.runs.read(runId);
      const found = await Promise.all((record?.workIds ?? []).map((id) => host.runs.works.read(id)));
      const works = found.filter((work): work is Work => work?.runId === runId && work.mergesInto !== undefined);
      if (!record || works.length === 0) return;
      if (!meta)
        return remark(run, 'The project has no META issue, so there is no hand-off. Plan its spec again to get one.');
      signal.throwIfAborted();
      const body = handOffText({ ...record, project: progress, ending: ending ?? record.ending }, works);
      await deliverTopicComment(
        tracker,
        {
          kind: 'topicComment',
          id: runId,
          issue: meta,
          topic: `hand-off of ${runId}`,
          body,
          replace: true,
        },
        (existing) => paragraphs(body, ...notesAround(existing)),
      );
    }),
  );
}

/** What the user has written above a hand-off's heading, and below its last line. */
function notesAround(comment: string): string[] {
  const parts = comment.split(/^### Hand-off$[^]*?\n\n[^\n]*\bCost: .*$/m);
  return parts.length > 1 ? parts.map((part) => part.trim()) : [];
}

/** What the next conversation needs most comes first, since it reads only the start of a long hand-off. */
function handOffText(run: Run, works: Work[]): string {
  const { project, ending, options } = run;
  const done = works.filter(({ outcome }) => outcome?.status === 'done');
  const notes = works.flatMap((work) =>
    work.submission?.notes ? [`${work.issue.identifier}: ${shorten(work.submission.notes, 600)}`] : [],
  );
  const standing = (work: Work): string => {
    const { status, reasons = [] } = work.outcome ?? {};
    return `${workTitle(work)}: ${status ? OUTCOME_NAMES[status] : 'Unfinished'}, on ${work.branch}. ${shorten(reasons.join(' '), 300)}`;
  };
  const list = (heading: string, items: string[]): string => section(heading, items.slice(-MAX_LINES).map(line));

  return paragraphs(
    '### Hand-off',
    project &&
      `**Progress:** ${project.done} of ${plural(project.total, 'issue')} done, on \`${project.branch}\`${options.push ? '' : ' (not pushed)'}.`,
    list('Notes for next time', [
      ...notes.slice(-MAX_NOTES),
      ...works.filter((work) => !done.includes(work)).map(standing),
    ]),
    list(
      'Completed',
      done.map((work) => `${workTitle(work)} (${work.commit?.slice(0, 7) ?? ''})`),
    ),
    list('Verification', [
      ...(run.checks.length > 0 ? [`Before the work: ${tally(run.checks)}`] : []),
      ...works.filter(({ checks }) => checks.length > 0).map((work) => `${workTitle(work)}: ${tally(work.checks)}`),
    ]),
    [ending && line(ending.message), `Cost: ${spendText(run.spend)}.`].filter(Boolean).join(' '),
  );
}

function tally(checks: CheckRecord[]): string {
  return `${checks.filter(({ outcome }) => outcome === 'passed').length} of ${plural(checks.length, 'check')} passed`;
}
