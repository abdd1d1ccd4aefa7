import { evidenceOf } from '../proof/records';
import { type PreparedRun, remark } from './context';
import { Halt } from './control';
import { isUnfinished } from './history';
import type { ActiveRun, BacklogHost, RunListener } from './host';
import { launch } from './launch';
import { moneyCap, reachedLimit } from './limits';
import { assertCanPublish } from './pull-requests/publish';
import type { Attempt, RunEnding, RunOptions } from './records';
import { checkBase, closeAgain, type Regression } from './scheduling/check-base';
import { claimOne, newSearch, offerLeftovers, pickAndClaim, readyFor, refusalOf, type Search } from './scheduling/pick';
import { integrationOf } from './scheduling/readiness';
import { resumeOwn } from './scheduling/take';
import { OUTCOME_NAMES } from './text';
import { setUpIfNeeded } from './working/set-up';
import { workOn } from './working/work';

const MAX_OBSTACLES_SHOWN = 5;

/** "Work on Backlog", "Hand to agent" and `throughline run`. */
export function startRun(host: BacklogHost, options: RunOptions, listener: RunListener = {}): ActiveRun {
  const note = options.note && host.secrets.redact(options.note);
  return launch(host, { ...options, note }, listener, (run) => workBacklog(run, { brief: note }));
}

/** Sets the project up, checks it, repairs what has broken, and works the issues. `fields` are for one that was asked for. */
export async function workBacklog(run: PreparedRun, fields: Partial<Attempt> = {}): Promise<RunEnding> {
  const { issue: reference, model } = run.options;
  // A missing key shows here, before anything is claimed.
  await run.host.model(model);
  if (run.options.pr) await assertCanPublish(run);
  await sendUnsentReports(run);

  const asked = reference ? await run.linear((tracker, signal) => tracker.issueDetail(reference, signal)) : undefined;
  if (asked && attemptAt(run.attempts, asked.id)) {
    if (fields.brief)
      await remark(run, `${asked.identifier} only lacked its report, so the note was not used. Give it again.`);
    return workOne(run, asked.id, fields);
  }
  const refusal = asked && (await refusalOf(run, asked));
  if (refusal) return { reason: 'not_ready', message: refusal };
  const integration = asked ? integrationOf(run, asked) : run.project?.branch;
  const search = newSearch(await run.host.runs.attempts.list(), asked ? undefined : await offerLeftovers(run));

  await setUpIfNeeded(run, integration);
  const regressions = await checkBase(run, integration);
  await run.save({ step: 'work' });
  if (regressions.length > 0) await repair(run, regressions, asked && { id: asked.id, note: fields.brief });
  return asked ? workOne(run, asked.id, fields) : workAll(run, search);
}

/** Reports the attempts that an earlier run finished but could not report. This needs no check to pass first. */
async function sendUnsentReports(run: PreparedRun): Promise<void> {
  for (;;) {
    const active = await resumeOwn(run, ({ outcome }) => outcome !== undefined);
    if (!active) return;
    await workOn(active);
  }
}

const attemptAt = (attempts: readonly Attempt[], issueId: string): Attempt | undefined =>
  attempts.findLast(({ issue, kind }) => issue.id === issueId && kind !== 'set_up');

/** Repairs a regression. No other issue could pass its checks until that is done. */
async function repair(
  run: PreparedRun,
  regressions: Regression[],
  asked: { id: string; note?: string } | undefined,
): Promise<void> {
  const obstacles: string[] = [];
  const wanted = regressions.filter(({ issue }) => issue.id === asked?.id);
  for (const { issue, checks } of wanted.length > 0 ? wanted : regressions) {
    const fields = { kind: 'regression', evidence: evidenceOf(checks), brief: wanted[0] && asked?.note } as const;
    // A repair that has failed once waits until a person asks for it, like any other failed work.
    const active = await claimOne(run, issue.id, fields, wanted.length > 0);
    if (typeof active === 'string') {
      obstacles.push(active);
      continue;
    }
    await workOn(active);
    const { outcome, commit = '' } = active.attempt;
    if (!outcome) throw moneyCap(run.cap);
    if (outcome.status !== 'done')
      throw new Halt('broken', `${issue.identifier} is still broken, so no other issue could pass its checks.`);
    for (const other of regressions.filter((it) => it.issue !== issue))
      await closeAgain(run, other, { identifier: issue.identifier, commit });
    return;
  }
  throw new Halt('broken', `No issue can pass its checks until a regression is repaired. ${obstacles.join(' ')}`);
}

export async function workOne(run: PreparedRun, issueId: string, fields: Partial<Attempt>): Promise<RunEnding> {
  let attempt = attemptAt(run.attempts, issueId);
  if (!attempt) {
    const limit = reachedLimit(run);
    if (limit) throw limit;
    const active = await claimOne(run, issueId, fields, true);
    if (typeof active === 'string') return { reason: 'not_ready', message: active };
    await workOn(active);
    attempt = active.attempt;
  }
  if (attempt.outcome)
    return { reason: 'finished', message: `${attempt.issue.identifier}: ${OUTCOME_NAMES[attempt.outcome.status]}.` };
  throw reachedLimit(run) ?? new Halt('not_ready', `Another process has ${attempt.issue.identifier}.`);
}

/** Keeps up to `parallel` issues going until none is ready, or a limit is reached. */
async function workAll(run: PreparedRun, search: Search): Promise<RunEnding> {
  const { control, options } = run;
  const working = new Set<Promise<void>>();
  try {
    for (;;) {
      await control.proceed(control.signal);
      // An issue that ends during the search may free others, so what counts is who was at work before it.
      const before = [...working];
      const limit = reachedLimit(run);
      const active = limit || before.length >= options.parallel ? undefined : await pickAndClaim(run, search);
      if (active) {
        const job: Promise<void> = workOn(active)
          .catch((error: unknown) => control.halt(error))
          .finally(() => working.delete(job));
        working.add(job);
      } else if (before.length > 0) {
        await Promise.race(before);
      } else if (limit && (await hasMore(run, search))) {
        throw limit;
      } else {
        return nothingReady([...search.obstacles.values()]);
      }
    }
  } catch (error) {
    control.halt(error);
    await Promise.all(working);
    throw error;
  }
}

async function hasMore(run: PreparedRun, search: Search): Promise<boolean> {
  return run.attempts.some(isUnfinished) || !(await readyFor(run, search).next()).done;
}

function nothingReady(obstacles: string[]): RunEnding {
  const more = obstacles.length - MAX_OBSTACLES_SHOWN;
  const shown = [...obstacles.slice(0, MAX_OBSTACLES_SHOWN), ...(more > 0 ? [`and ${more} more cannot be taken`] : [])];
  return {
    reason: 'nothing_ready',
    message: shown.length > 0 ? `Nothing is ready: ${shown.join('; ')}.` : 'No more issues are ready.',
  };
}
