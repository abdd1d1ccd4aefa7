import { untilAborted } from '../../base/waiting';
import { listenForWebhooks } from '../../linear/client/webhooks';
import { namedTeam } from '../../plan/target';
import { type Outcome, UsageError } from '../arguments';
import type { ServeArgs } from '../commands';
import type { Host } from '../host';
import { coverNewIssues } from './new-issues';

const DEFAULT_PORT = 3030;

export async function serve(args: ServeArgs, host: Host): Promise<Outcome> {
  const { screen, signal, keys } = host;
  const secret = keys.webhookSecret();
  const wanted = (args.team ?? keys.defaultTeam)?.split(',').flatMap((it) => it.trim() || []) ?? [];
  const isApp = keys.linearApp() !== undefined;
  if (isApp && wanted.length === 0)
    throw new UsageError('Name the teams whose issues are about this repository, with --team ENG or LINEAR_TEAM_ID.');
  const { tracker } = await host.linear();
  const [viewer, all] = await Promise.all([tracker.viewer(signal), wanted.length > 0 ? tracker.teams(signal) : []]);
  const served = { userId: viewer.id, teams: wanted.map((it) => namedTeam(all, it)) };
  const resources = await coverNewIssues(args, host, served);
  const delegations = isApp ? await (await import('./delegations')).serveDelegations(args, host, served) : undefined;

  const server = await listenForWebhooks({
    secret,
    host: args.host ?? '127.0.0.1',
    port: args.port ?? DEFAULT_PORT,
    onIssueCreated: (issue) => resources.onCreated(issue),
    onSession: (id, guidance) => delegations?.attend(id, guidance),
  });
  screen.result(`Listening on ${server.url}`);
  const running = Promise.all([resources.run(), delegations?.run()]);
  await untilAborted(running, signal).catch(() => undefined);
  server.close();
  await running;
  return 'done';
}
