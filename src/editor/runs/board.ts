import { advanceLive, type Live, WORKING } from '../../agent/live';
import { Failure } from '../../base/failure';
import { createQueue } from '../../base/waiting';
import type { RunsState } from '../../protocol/runs';
import { readRuns, type StoredRun } from '../../runs/history';
import type { ActiveRun, BacklogHost, RunListener } from '../../runs/host';
import type { Attempt, Run } from '../../runs/records';
import type { Log } from '../log';
import type { Panel } from '../panel';
import { showChangesIn } from '../show';
import { createDeliveries } from './deliveries';
import { type OpenAttempt, openWork } from './open-work';
import { runView, type StoredAttempt } from './views';

const MAX_RUNS = 30;
const SETTLE_MS = 100;
// Runs in other windows and terminals are known only from their records.
const POLL_MS = 2_000;

/** What the Runs tab shows. It is read from the stored records, so it is the same after a reload. */
export interface Board {
  /** For each run that this window starts. */
  listener: RunListener;
  adopt(run: ActiveRun): void;
  active(runId: string): ActiveRun | undefined;
  stopAll(): Promise<void>;
  resumeUnauthorized(): void;
  find(workId: string): { host: BacklogHost; attempt: Attempt };
  projectOf(runId: string): { host: BacklogHost; project: NonNullable<Run['project']> };
  watch(on: boolean): Promise<void>;
  open(workId: string | undefined): Promise<void>;
  showEarlier(): Promise<void>;
  refresh(options?: { hasGitChanged: boolean }): Promise<void>;
  dispose(): void;
}

export function createBoard(hosts: () => BacklogHost[], panel: Panel, log: Log): Board {
  const active = new Map<string, ActiveRun>();
  const lives = new Map<string, Live>();
  const show = showChangesIn(panel);
  const inOrder = createQueue();
  const deliveries = createDeliveries();
  let stored: (StoredRun & { host: BacklogHost })[] = [];
  let opened: OpenAttempt | undefined;
  let soon: NodeJS.Timeout | undefined;
  let poll: NodeJS.Timeout | undefined;

  function lookUp(workId: string | undefined): (StoredAttempt & { host: BacklogHost }) | undefined {
    return stored
      .flatMap(({ host, works }) => works.map((it) => ({ ...it, host })))
      .find(({ work }) => work.id === workId);
  }

  async function openedState(): Promise<Partial<RunsState>> {
    const found = lookUp(opened?.id);
    if (!found || !opened)
      return { attempt: undefined, workTranscript: { items: [], earlier: 0 }, workLive: undefined };
    const { host, work, isLive } = found;
    const { attempt, workTranscript } = await opened.look(found, host.runs, active.has(work.runId));
    const hasNowhereToGo = attempt?.actions.includes('open_pull_request') && !(await deliveries.hasRemote(host));
    return {
      attempt:
        attempt && hasNowhereToGo
          ? { ...attempt, actions: attempt.actions.filter((it) => it !== 'open_pull_request') }
          : attempt,
      workTranscript,
      workLive: isLive ? lives.get(work.id) : undefined,
    };
  }

  function refresh({ hasGitChanged = false } = {}): Promise<void> {
    return inOrder(async () => {
      if (hasGitChanged) deliveries.forget();
      const lists = hosts().map(async (host) => (await readRuns(host.runs, MAX_RUNS)).map((run) => ({ ...run, host })));
      stored = (await Promise.all(lists)).flat().sort((a, b) => b.run.startedAt - a.run.startedAt);
      // Resumed work belongs to two runs, and is listed under the later.
      const listed = new Set<string>();
      const runs = stored.slice(0, MAX_RUNS).map(async (it) => {
        const works = it.works.filter(({ work }) => !listed.has(work.id) && listed.add(work.id));
        const isProjectsLatest = stored.find(({ host, run }) => host === it.host && run.project) === it;
        const delivery = isProjectsLatest ? await deliveries.of(it.host, it.run) : undefined;
        return { ...runView({ ...it, works }, it.host.runs, active.has(it.run.id)), delivery };
      });
      show({ runs: await Promise.all(runs), ...(await openedState()) });
    });
  }

  function refreshSoon(): void {
    soon ??= setTimeout(() => {
      soon = undefined;
      refresh().catch((error: unknown) => log.error(error));
    }, SETTLE_MS);
  }

  return {
    listener: {
      onRun({ step }) {
        if (step !== 'check') show({ baseLive: undefined });
        refreshSoon();
      },
      onAttempt({ id, step }) {
        if (step === 'ended') lives.delete(id);
        refreshSoon();
      },
      onEntry(workId, { type }) {
        if (['reply', 'result', 'end'].includes(type)) lives.set(workId, WORKING);
        if (workId === opened?.id) refreshSoon();
      },
      onProgress(workId, progress) {
        if (workId === undefined) {
          show({ baseLive: advanceLive(WORKING, progress) });
          return;
        }
        lives.set(workId, advanceLive(lives.get(workId) ?? WORKING, progress));
        if (workId === opened?.id) show({ workLive: lives.get(workId) });
      },
    },
    adopt(run) {
      active.set(run.id, run);
      void run.ended.then(() => {
        active.delete(run.id);
        refreshSoon();
      });
    },
    active: (runId) => active.get(runId),
    async stopAll() {
      await Promise.all([...active.values()].map((run) => run.stop()));
    },
    resumeUnauthorized() {
      for (const { run } of stored)
        if (run.pause?.failure && run.pause.until === undefined) active.get(run.id)?.resume();
    },
    find(workId) {
      const found = lookUp(workId);
      if (found) return { host: found.host, attempt: found.work };
      throw new Failure('not_found', 'This work no longer exists.');
    },
    projectOf(runId) {
      const found = stored.find(({ run }) => run.id === runId);
      if (found?.run.project) return { host: found.host, project: found.run.project };
      throw new Failure('not_found', 'This run no longer exists.');
    },
    async watch(on) {
      clearInterval(poll);
      if (!on) return;
      poll = setInterval(() => panel.visible && refreshSoon(), POLL_MS);
      await refresh();
    },
    open(id) {
      opened = id === undefined ? undefined : openWork(id);
      return refresh();
    },
    showEarlier() {
      opened?.showEarlier();
      return refresh();
    },
    refresh,
    dispose() {
      clearTimeout(soon);
      clearInterval(poll);
    },
  };
}
