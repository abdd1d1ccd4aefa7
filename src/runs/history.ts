import type { Run, Work } from './records';
import type { RunStore } from './run-store-type';

export type Action = 'approve' | 'check_out' | 'send_back' | 'discard';

export interface StoredRun {
  run: Run;
  /** Some process is at it, not necessarily this one. */
  isLive: boolean;
  works: { work: Work; isLive: boolean }[];
}

const INTERRUPTED = 'The run was cut short. The next one resumes its work.';

export const isUnfinished = (work: Work): boolean => work.step !== 'ended';

/** The folder's latest runs, newest first, whichever host made them. */
export async function readRuns(store: RunStore, count: number): Promise<StoredRun[]> {
  const runs = (await store.runs.list()).slice(0, count);
  const withLife = async (work: Work): Promise<StoredRun['works'][number]> => ({
    work,
    isLive: isUnfinished(work) && (await store.isHeld(work.id)),
  });
  return Promise.all(
    runs.map(async (listed) => {
      const isLive = !listed.ending && (await store.isHeld(listed.id));
      // It may have ended in good order since it was listed.
      const run = isLive || listed.ending ? listed : ((await store.runs.read(listed.id)) ?? listed);
      const cutShort = {
        step: 'ended',
        pause: undefined,
        ending: { reason: 'interrupted', message: INTERRUPTED },
      } as const;
      const works = await Promise.all(run.workIds.map((id) => store.works.read(id)));
      return {
        run: isLive || run.ending ? run : { ...run, ...cutShort },
        isLive,
        works: await Promise.all(works.filter((work) => work !== undefined).map(withLife)),
      };
    }),
  );
}

/** What a person can do with work that no process is doing. */
export function actionsFor(work: Work): Action[] {
  const { outcome, commit, base, kind } = work;
  if (work.decision) return [];
  if (isUnfinished(work)) return outcome || work.step === 'merge' ? [] : ['discard'];
  if (outcome?.status === 'done') return ['check_out'];
  const hasChanges = commit !== undefined && commit !== base;
  const offered: Record<Action, boolean> = {
    approve: hasChanges && kind !== 'set_up',
    check_out: hasChanges,
    send_back: kind !== 'set_up',
    discard: true,
  };
  return (Object.keys(offered) as Action[]).filter((action) => offered[action]);
}
