import { withSettings } from '../../app/app';
import { dailyBudgetOf, finderOf } from '../../app/options';
import type { FailureInfo } from '../../base/failure';
import type { Automation } from '../../resources/automatic';
import type { ResourcesArgs } from '../commands';
import type { Host } from '../host';
import { research } from './steps';

// What `resources --new` and `serve` share.

/** These can be one issue's own. Any other fault would meet the next issue too. */
export const OWN_FAULTS: FailureInfo['kind'][] = ['refused', 'too_long', 'conflict'];

export async function automationOf(args: ResourcesArgs, host: Host): Promise<Automation> {
  const app = withSettings(host, { 'resources.model': args.model, 'resources.dailyBudget': args.budget });
  const { tracker, outbox } = await host.linear();
  // An unattended job should fail as it starts, not on the first day with a new issue.
  await finderOf(app);
  const find: Automation['find'] = (issue, usd) => research(issue, app, usd);
  return { tracker, outbox: args.post && outbox, budget: dailyBudgetOf(app), find };
}
