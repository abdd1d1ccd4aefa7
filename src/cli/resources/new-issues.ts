import { describeFailure, Failure, type FailureInfo } from '../../core/failure';
import type { Issue } from '../../core/issue';
import { plural } from '../../core/text';
import type { Tracker } from '../../core/tracker';
import { type Automation, coverIssue } from '../../workflows/resources/automatic';
import { estimateUsd } from '../../workflows/resources/budget';
import { type Outcome, UsageError } from '../arguments';
import type { ResourcesArgs } from '../commands';
import type { Host } from '../host';
import { plainLine } from '../terminal/text';
import { commentOf, linkLines, modelIdOf, reportDelivery, research } from './steps';

const DEFAULT_DAYS = 7;
const DAY_MS = 24 * 60 * 60_000;
// These can be one issue's own. Any other fault would meet the next issue too.
const OWN_FAULTS: FailureInfo['kind'][] = ['refused', 'too_long', 'conflict'];

/** Keeps no list of its own: an issue's comment is what marks it as covered, so any machine can take the next turn. */
export async function coverNewIssues(args: ResourcesArgs, host: Host): Promise<Outcome> {
  const { screen, setting, signal, store } = host;
  const team = args.team ?? host.keys.defaultTeam;
  if (team === undefined) throw new UsageError('--new needs --team KEY, or LINEAR_TEAM_ID.');
  const { tracker, outbox } = await host.linear();
  // A scheduled job should fail on its first run, not on the first day with a new issue.
  const model = host.model(modelIdOf(args, host));
  const dailyUsd = args.budget ?? setting('resources.dailyBudget');
  const estimate = estimateUsd(model.id, setting('prices'), setting('resources.maxSearches'));
  const automation: Automation = {
    tracker,
    outbox: args.post && outbox,
    budget: { store, dailyUsd, estimateUsd: estimate, now: () => new Date() },
    find: (issue, usd) => research(issue, Math.min(usd, setting('limits.usd')), args, host),
  };

  const days = args.days ?? DEFAULT_DAYS;
  const issues = await recentIssues(tracker, team, days, host);
  const covered: object[] = [];
  let left = issues.length;

  for (const issue of issues) {
    const { identifier, title } = issue;
    screen.status(`Checking ${identifier}`);
    try {
      const coverage = await coverIssue(automation, issue.id, signal);
      if (coverage.status === 'capped') {
        screen.warn(`The daily cap of $${dailyUsd} has no room for ${identifier}. Raise it with --budget.`);
        break;
      }
      if (coverage.status === 'covered') {
        const { links, delivery } = coverage;
        covered.push({ identifier, title, resources: links, comment: commentOf(delivery) });
        const heading = `${screen.out('cyan', plainLine(identifier))} ${screen.out('bold', plainLine(title))}`;
        const body = links.length > 0 ? links.map((link) => linkLines(link, screen.out)) : ['  Nothing was found.'];
        if (!args.json) screen.result(`${[heading, ...body].join('\n\n')}\n`);
        if (delivery && !reportDelivery(issue, delivery, host)) break;
      }
      left--;
    } catch (error) {
      screen.problem(signal.aborted ? 'Stopped.' : host.explain(error));
      if (signal.aborted || !OWN_FAULTS.includes(describeFailure(error).kind)) break;
    }
  }

  screen.status();
  if (args.json) screen.json({ issues: covered, left });
  screen.note(
    `${plural(issues.length, 'open issue')} from the last ${plural(days, 'day')}: ${covered.length} covered, ${left} left.`,
  );
  return left === 0 ? 'done' : 'unfinished';
}

/** Oldest first, since those are about to stop being recent. */
async function recentIssues(
  tracker: Tracker,
  wanted: string,
  days: number,
  { screen, signal }: Host,
): Promise<Issue[]> {
  screen.status('Looking for new issues');
  const teams = await tracker.teams(signal);
  const team = teams.find(({ id, key }) => id === wanted || key === wanted.toUpperCase());
  if (!team) {
    throw new Failure(
      'not_found',
      `Linear has no team “${wanted}”. Use one of: ${teams.map(({ key }) => key).join(', ')}.`,
    );
  }
  const since = new Date(Math.max(0, Date.now() - days * DAY_MS)).toISOString();
  const issues = await tracker.createdIssues(since, { teamKey: team.key }, signal);
  return issues.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt));
}
