import type { Attempt, Run } from './records';
import type { RunStore } from './run-store';

export type Action = 'open_pull_request' | 'approve' | 'check_out' | 'send_back' | 'discard';

export interface StoredRun {
  run: Run;
  /** Some process is at it, not necessarily this one. */
  isLive: boolean;
  works: { work: Attempt; isLive: boolean }[];
}

const INTERRUPTED = 'The run was cut short. The next one resumes its work.';

export const isUnfinished = (attempt: Attempt): boolean => attempt.step !== 'ended';

/** The folder's latest runs, newest first, whichever host made them. */
export async function readRuns(store: RunStore, count: number): Promise<StoredRun[]> {
  const runs = (await store.runs.list()).slice(0, count);
  const withLife = async (attempt: Attempt): Promise<StoredRun['works'][number]> => ({
    work: attempt,
    isLive: isUnfinished(attempt) && (await store.isLocked(attempt.id)),
  });
  return Promise.all(
    runs.map(async (listed) => {
      const isLive = !listed.ending && (await store.isLocked(listed.id));
      // It may have ended in good order since it was listed.
      const run = isLive || listed.ending ? listed : ((await store.runs.read(listed.id)) ?? listed);
      const cutShort = {
        step: 'ended',
        pause: undefined,
        ending: { reason: 'interrupted', message: INTERRUPTED },
      } as const;
      const attempts = await Promise.all(run.workIds.map((id) => store.attempts.read(id)));
      return {
        run: isLive || run.ending ? run : { ...run, ...cutShort },
        isLive,
        works: await Promise.all(attempts.filter((attempt) => attempt !== undefined).map(withLife)),
      };
    }),
  );
}

/** What a person can do with work that no process is doing. */
export function actionsFor(attempt: Attempt): Action[] {
  const { outcome, commit, base, kind } = attempt;
  const { number, state } = attempt.pullRequest ?? {};
  if (attempt.decision || state === 'merged' || outcome?.status === 'elsewhere') return [];
  if (isUnfinished(attempt)) return outcome || attempt.step === 'merge' || attempt.round ? [] : ['discard'];
  if (outcome?.status === 'done') return ['check_out'];
  const hasChanges = commit !== undefined && commit !== base;
  // Work with an open pull request is merged or closed there.
  const isProposed = number !== undefined && state === 'open';
  const offered: Record<Action, boolean> = {
    open_pull_request: hasChanges && !attempt.mergesInto && !isProposed && outcome?.status !== 'lost',
    approve: hasChanges && kind !== 'set_up' && !isProposed,
    check_out: hasChanges,
    send_back: kind !== 'set_up',
    discard: !isProposed,
  };
  return (Object.keys(offered) as Action[]).filter((action) => offered[action]);
}
