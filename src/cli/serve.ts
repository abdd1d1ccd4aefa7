import { describeFailure, Failure } from '../base/failure';
import { createQueue, untilAborted } from '../base/waiting';
import { listenForWebhooks } from '../linear/client/webhooks';
import { namedTeam } from '../plan/target';
import { coverIssue } from '../resources/automatic';
import { createInbox } from '../resources/inbox';
import type { Outcome } from './arguments';
import type { ServeArgs } from './commands';
import type { Host } from './host';
import { automationOf, OWN_FAULTS } from './resources/automation';
import { reportDelivery } from './resources/steps';

const DEFAULT_PORT = 3030;
const CATCH_UP_EVERY_MS = 10 * 60_000;

export async function serve(args: ServeArgs, host: Host): Promise<Outcome> {
  const { screen, signal, keys, store } = host;
  const secret = keys.webhookSecret();
  const automation = await automationOf({ ...args, post: true }, host);
  const { tracker } = automation;
  const wanted = args.team ?? keys.defaultTeam;
  const team = wanted === undefined ? undefined : namedTeam(await tracker.teams(signal), wanted);
  const inbox = createInbox(store, tracker, (await tracker.viewer(signal)).id, team?.id);
  if (team) await inbox.follow(team.id);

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
  function work(first: () => Promise<void>): void {
    inOrder(async () => {
      signal.throwIfAborted();
      await first();
      await inbox.drain(cover);
    }).catch((error: unknown) => {
      if (!signal.aborted) screen.warn(`${host.explain(error)} Waiting issues are tried again within ten minutes.`);
    });
  }

  const server = await listenForWebhooks({
    secret,
    host: args.host ?? '127.0.0.1',
    port: args.port ?? DEFAULT_PORT,
    onIssueCreated({ id, teamId }) {
      if (team && team.id !== teamId) return;
      inbox.add(id);
      work(() => inbox.follow(teamId));
    },
  });
  screen.result(`Listening on ${server.url}`);
  const catchUp = (): void => work(() => inbox.catchUp(signal));
  const timer = setInterval(catchUp, CATCH_UP_EVERY_MS);
  catchUp();

  await untilAborted(new Promise(() => undefined), signal).catch(() => undefined);
  clearInterval(timer);
  server.close();
  await inOrder(() => Promise.resolve());
  return 'done';
}
