import { describeFailure, Failure } from '../../base/failure';
import { createQueue, repeat } from '../../base/waiting';
import type { Team } from '../../linear/issue';
import { coverIssue } from '../../resources/automatic';
import { createInbox } from '../../resources/inbox';
import type { ServeArgs } from '../commands';
import type { Host } from '../host';
import { automationOf, OWN_FAULTS } from '../resources/automation';
import { reportDelivery } from '../resources/steps';

const CATCH_UP_EVERY_MS = 10 * 60_000;

/** Who the server is in Linear, and the teams that it was started for. With none, it takes any. */
export interface Served {
  userId: string;
  teams: Team[];
}

interface NewIssues {
  onCreated(issue: { id: string; teamId: string }): void;
  /** Catches up now and then, until the server is stopped. */
  run(): Promise<void>;
}

/** Comments resources on each new issue. */
export async function coverNewIssues(args: ServeArgs, host: Host, { userId, teams }: Served): Promise<NewIssues> {
  const { screen, signal, store } = host;
  const automation = await automationOf({ ...args, post: true }, host);
  const { tracker } = automation;
  const isServed = (teamId: string): boolean => teams.length === 0 || teams.some(({ id }) => id === teamId);
  const inbox = createInbox(store, tracker, userId, isServed);
  for (const { id } of teams) await inbox.follow(id);

  async function cover(id: string): Promise<void> {
    const coverage = await coverIssue(automation, id, signal).catch((error: unknown) => {
      if (!OWN_FAULTS.includes(describeFailure(error).kind)) throw error;
      screen.problem(host.explain(error));
    });
    if (coverage?.status === 'capped') {
      throw new Failure('spend_limit', `Today’s cap of $${automation.budget.dailyUsd} is reached.`);
    }
    if (coverage?.status !== 'covered' || !coverage.delivery) return;
    if (coverage.delivery.status !== 'sent') throw new Failure('unavailable', coverage.delivery.failure.message);
    reportDelivery(await tracker.issue(id, signal), coverage.delivery, host);
  }

  const inOrder = createQueue();
  const work = (first: () => Promise<void>): Promise<void> =>
    inOrder(async () => {
      signal.throwIfAborted();
      await first();
      await inbox.drain(cover);
    }).catch((error: unknown) => {
      if (!signal.aborted) screen.warn(`${host.explain(error)} Waiting issues are tried again within ten minutes.`);
    });

  return {
    onCreated({ id, teamId }) {
      if (!isServed(teamId)) return;
      inbox.add(id);
      void work(() => inbox.follow(teamId));
    },
    async run() {
      await repeat(() => work(() => inbox.catchUp(signal)), CATCH_UP_EVERY_MS, signal);
      await inOrder(() => Promise.resolve());
    },
  };
}
