import { describeFailure, type FailureInfo } from '../../base/failure';
import { changeTracker } from '../../base/remembered';
import { sleep } from '../../base/waiting';
import { standingOf } from '../../github/following/standing';
import { createWatcher, type Watched } from '../../github/following/watcher';
import type { PullRequests } from '../../github/pull-requests';
import { needsWatching, type PullRequest } from '../../github/records';
import type { BacklogHost } from '../../runs/host';
import { createFollower } from '../../runs/pull-requests/follow';
import type { Run } from '../../runs/records';
import { untilEnded } from '../../runs/until-ended';
import type { Outcome } from '../arguments';
import type { FollowArgs } from '../commands';
import type { Host } from '../host';
import { plainLine } from '../terminal/text';
import { backlogOf } from './backlog';
import { wentWell } from './command';
import { createPrinter } from './printer';
import { printResult } from './result';

const TICK_MS = 2_500;
const RETRY_MS = { look: 120_000, round: 600_000 };
/** GitHub starts to look for conflicts when it is first asked. */
const CONFLICT_WAITS_MS = [0, 1_000, 3_000];
/** A round that is overtaken by someone's push is checked again. */
const STARTS = 3;

interface Following {
  once?: boolean;
  /** Starts a round, once other limits allow it. */
  admit?: (round: () => Promise<Run>) => Promise<Run>;
}

export function follow({ once }: FollowArgs, host: Host): Promise<Outcome> {
  return followPullRequests(host, backlogOf(host), { once });
}

/** How each pull request stands goes to stdout, whenever that changes. */
export async function followPullRequests(host: Host, backlog: BacklogHost, following: Following): Promise<Outcome> {
  const { screen, signal } = host;
  const { once, admit = (round: () => Promise<Run>) => round() } = following;
  const pulls = await backlog.pullRequests();
  const lookAfter = createFollower(backlog);
  const watcher = createWatcher(pulls, () => undefined);
  const isNew = changeTracker();
  const retryAt = new Map<number, number>();
  const watched = new Set((await pulls.list()).filter(needsWatching).map(({ number }) => number));
  let outcome: Outcome = 'done';

  function complain({ number }: PullRequest, failure: FailureInfo): void {
    outcome = 'unfinished';
    retryAt.set(number, failure.retryAt ?? Date.now() + RETRY_MS.look);
    if (isNew(`problem ${number}`, failure.message)) screen.problem(`#${number}: ${host.explainFailure(failure)}`);
  }

  async function makeRounds(seen: PullRequest): Promise<PullRequest> {
    let pull = seen;
    for (let starts = 0; starts < STARTS; starts++) {
      const start = await lookAfter(pull, signal);
      if (!start) break;
      const printer = createPrinter(host, backlog.evidence);
      const run = await admit(() => untilEnded(signal, printer, start));
      printResult(host, run, printer.attempts(), false);
      const isCutShort = run.ending?.reason !== 'finished';
      const isOvertaken = !isCutShort && printer.attempts().some((attempt) => !attempt.outcome);
      if (!isOvertaken && !wentWell(run, printer.attempts())) outcome = 'unfinished';
      if (isCutShort) retryAt.set(pull.number, Date.now() + RETRY_MS.round);
      signal.throwIfAborted();
      pull = (await pulls.refresh(pull.number, { signal })).pullRequest;
      await watcher.reload();
      if (!isOvertaken) break;
    }
    return pull;
  }

  async function attend({ pull: seen, failure }: Watched): Promise<void> {
    if (needsWatching(seen)) watched.add(seen.number);
    if (failure) complain(seen, failure);
    if (failure || Date.now() < (retryAt.get(seen.number) ?? 0)) return;
    const pull = await makeRounds(once ? await withConflictsKnown(pulls, seen, signal) : seen);
    if (!watched.has(pull.number)) return;
    const names = pull.issues.map(({ identifier }) => identifier).join(', ');
    const line = plainLine(`#${pull.number} ${names}: ${standingOf(pull).text}. ${pull.url}`);
    if (isNew(`standing ${pull.number}`, line)) screen.result(line);
    const problem =
      pull.origin.kind === 'run' &&
      pull.origin.id &&
      (await backlog.runs.attempts.read(pull.origin.id))?.pullRequestProblem;
    if (problem) complain(pull, { kind: 'refused', message: problem, retryAt: 0 });
  }

  if (watched.size === 0) screen.note('Throughline has no open pull request in this repository.');
  if (!once) screen.note('Following. Press Ctrl+C to stop.');
  do {
    await watcher.poll();
    for (const it of watcher.all()) {
      await attend(it).catch((error: unknown) => {
        if (!signal.aborted) complain(it.pull, describeFailure(error));
      });
    }
    if (!once) await sleep(TICK_MS, signal).catch(() => undefined);
  } while (!once && !signal.aborted);
  if (!once) return 'done';
  return signal.aborted ? 'unfinished' : outcome;
}

async function withConflictsKnown(pulls: PullRequests, seen: PullRequest, signal: AbortSignal): Promise<PullRequest> {
  let pull = seen;
  for (const wait of CONFLICT_WAITS_MS) {
    if (pull.state !== 'open' || pull.status?.mergeability !== 'unknown') break;
    await sleep(wait, signal);
    pull = (await pulls.refresh(pull.number, { signal })).pullRequest;
  }
  return pull;
}
