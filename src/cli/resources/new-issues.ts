import { describeFailure } from '../../base/failure';
import { plural } from '../../base/text';
import type { Issue } from '../../linear/issue';
import type { Tracker } from '../../linear/tracker';
import { namedTeam } from '../../plan/target';
import { coverIssue } from '../../resources/automatic';
import { type Outcome, UsageError } from '../arguments';
import type { ResourcesArgs } from '../commands';
import type { Host } from '../host';
import { issueHeading } from '../terminal/format';
import { automationOf, OWN_FAULTS } from './automation';
import { commentOf, linkLines, reportDelivery } from './steps';

const DEFAULT_DAYS = 7;
const DAY_MS = 24 * 60 * 60_000;

/** Keeps no list of its own: an issue's comment is what marks it as covered, so any machine can take the next turn. */
export async function coverNewIssues(args: ResourcesArgs, host: Host): Promise<Outcome> {
  const { screen, signal } = host;
  const team = args.team ?? host.keys.defaultTeam;
  if (team === undefined) throw new UsageError('--new needs --team KEY, or LINEAR_TEAM_ID.');
  const automation = await automationOf(args, host);
  const { tracker } = automation;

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
        screen.warn(
          `The daily cap of $${automation.budget.dailyUsd} has no room for ${identifier}. Raise it with --budget.`,
        );
        break;
      }
      if (coverage.status === 'covered') {
        const { links, delivery } = coverage;
        covered.push({ identifier, title, resources: links, comment: commentOf(delivery) });
        const heading = issueHeading(issue, screen.out);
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
  const team = namedTeam(await tracker.teams(signal), wanted);
  const since = new Date(Math.max(0, Date.now() - days * DAY_MS)).toISOString();
  const issues = await tracker.createdIssues(since, { teamKey: team.key }, signal);
  return issues.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt));
}
