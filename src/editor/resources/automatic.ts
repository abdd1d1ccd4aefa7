import * as vscode from 'vscode';
import { dailyBudgetOf } from '../../app/options';
import { describeFailure } from '../../base/failure';
import { createQueue } from '../../base/waiting';
import { automaticIntentSchema, type AutomaticView } from '../../protocol/resources';
import { createArrivals, forgetArrivals } from '../../resources/arrivals';
import { type Automation, coverArrivals, type Halt } from '../../resources/automatic';
import { closeOffer, isOfferOpen, makeOffer } from '../../resources/offer';
import type { Panel } from '../panel';
import { changeSetting, onSettingChange, setting } from '../settings';
import type { Researcher, ResearcherNeeds } from './researcher';

// Asking for the issues that the user created costs a request, so not every sync does.
const CREATED_POLL_MS = 5 * 60_000;

const now = (): Date => new Date();

export interface Automatic {
  /** Makes the one-time offer, unless it has been answered. */
  offer(): Promise<void>;
  dispose(): void;
}

/** While automatic mode is on, covers new issues after each sync. */
export function startAutomatic(needs: ResearcherNeeds & { panel: Panel }, researcher: Researcher): Automatic {
  const { panel, store, log, issues, keys } = needs;
  const inTurn = createQueue();
  let turn = new AbortController();
  let wasOn: boolean | undefined;
  let shown: AutomaticView | undefined;
  let hidden: string | undefined;

  const noticeKey = (): string => JSON.stringify([shown, now().toDateString()]);

  function show(view: AutomaticView | undefined): void {
    shown = view;
    panel.update({ automaticResources: noticeKey() === hidden ? undefined : view });
  }

  async function cover(posts: boolean, maxAgeMs: number, signal: AbortSignal): Promise<Halt | undefined> {
    const [tracker, viewer] = await Promise.all([issues.tracker(), issues.viewer()]);
    const arrivals = createArrivals(store, tracker, viewer.id, now);
    const assigned = issues.assigned().map(({ id }) => id);
    await arrivals.notice(assigned, maxAgeMs);
    const automation: Automation = {
      tracker,
      outbox: posts ? await issues.outbox() : undefined,
      budget: dailyBudgetOf(needs),
      async find(issue, usd) {
        const outcome = await researcher.find(issue, usd);
        log.info(`Automatic resources for ${issue.identifier}: ${outcome.answer.status}`);
        return outcome;
      },
    };
    return coverArrivals(automation, arrivals, signal);
  }

  async function viewAfterWork(maxAgeMs: number, signal: AbortSignal): Promise<AutomaticView | undefined> {
    const mode = setting('resources.automatic');
    const dailyUsd = setting('resources.dailyBudget');
    const isOn = mode !== 'off';
    if (wasOn !== undefined && wasOn !== isOn) await forgetArrivals(store);
    if (isOn && !wasOn) await closeOffer(store);
    wasOn = isOn;
    if (!isOn) return (await isOfferOpen(store)) ? { status: 'offer', dailyUsd } : undefined;
    if (!(await keys.has('linear'))) return undefined;
    const halt = await cover(mode === 'findAndPost', maxAgeMs, signal);
    return halt?.reason === 'capped' ? { status: 'capped', dailyUsd } : halt && { status: 'failed', ...halt };
  }

  function work(maxAgeMs: number): Promise<void> {
    const { signal } = turn;
    return inTurn(async () => {
      const view = await viewAfterWork(maxAgeMs, signal).catch((error: unknown): AutomaticView => {
        log.error(error);
        return { status: 'failed', failure: describeFailure(error) };
      });
      // The list already says when Linear is out of reach.
      const isPassing = view?.status === 'failed' && view.failure.kind === 'offline';
      show(signal.aborted || isPassing ? undefined : view);
    });
  }

  /** What was begun under the old settings posts nothing more. */
  function restart(): void {
    turn.abort();
    turn = new AbortController();
    void work(CREATED_POLL_MS);
  }

  panel.handle(automaticIntentSchema, {
    async chooseAutomaticResources({ mode }) {
      if (mode !== 'off') await changeSetting('resources.automatic', mode);
      await closeOffer(store);
      await work(CREATED_POLL_MS);
    },
    openResourceSettings: () =>
      vscode.commands.executeCommand('workbench.action.openSettings', 'throughline.resources'),
    hideAutomaticNotice() {
      hidden = noticeKey();
      show(shown);
    },
  });
  show(undefined);
  restart();

  const subscriptions = vscode.Disposable.from(
    issues.onDidSync(({ manual }) => work(manual ? 0 : CREATED_POLL_MS)),
    onSettingChange('resources.automatic', restart),
    onSettingChange('resources.dailyBudget', () => void work(CREATED_POLL_MS)),
    { dispose: () => turn.abort() },
  );
  return {
    async offer() {
      if (wasOn) return;
      await makeOffer(store);
      await work(CREATED_POLL_MS);
    },
    dispose: () => void subscriptions.dispose(),
  };
}
