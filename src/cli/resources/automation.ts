import type { FailureInfo } from '../../base/failure';
import type { Automation } from '../../resources/automatic';
import { estimateUsd } from '../../resources/budget';
import type { ResourcesArgs } from '../commands';
import type { Host } from '../host';
import { research, researchSettings } from './steps';

// What `resources --new` and `serve` share.

/** These can be one issue's own. Any other fault would meet the next issue too. */
export const OWN_FAULTS: FailureInfo['kind'][] = ['refused', 'too_long', 'conflict'];

export async function automationOf(args: ResourcesArgs, host: Host): Promise<Automation> {
  const { setting, store } = host;
  const { tracker, outbox } = await host.linear();
  // An unattended job should fail as it starts, not on the first day with a new issue.
  const { model, maxSearches } = researchSettings(args, host);
  const dailyUsd = args.budget ?? setting('resources.dailyBudget');
  const estimate = estimateUsd(model.id, setting('prices'), maxSearches);
  return {
    tracker,
    outbox: args.post && outbox,
    budget: { store, dailyUsd, estimateUsd: estimate, now: () => new Date() },
    find: (issue, usd) => research(issue, Math.min(usd, setting('limits.usd')), args, host),
  };
}
