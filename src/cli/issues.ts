import { groupIssues } from '../linear/issues/groups';
import type { Outcome } from './arguments';
import type { IssuesArgs } from './commands';
import type { Host } from './host';
import { issueRows } from './terminal/format';
import { plainLine } from './terminal/text';

export async function listIssues(args: IssuesArgs, host: Host): Promise<Outcome> {
  const { screen, signal } = host;
  const { tracker } = await host.linear();
  screen.status('Reading your issues');
  const groups = groupIssues(await tracker.assignedIssues(signal), 'state');
  const all = groups.flatMap(({ issues }) => issues);
  screen.status();

  if (args.json) {
    screen.json(
      all.map(({ identifier, title, priority, state, team, project, labels, branchName, url, id }) => ({
        identifier,
        title,
        priority,
        state: state.name,
        stateType: state.type,
        team: team.key,
        project: project?.name ?? null,
        labels: labels.map(({ name }) => name),
        branchName,
        url,
        id,
      })),
    );
  } else if (all.length === 0) {
    screen.note('No open issue is assigned to you.');
  } else {
    const { out } = screen;
    const rowOf = issueRows(all, out);
    const sections = groups.map(({ name, issues }) => [
      `${out('bold', plainLine(name))} ${out('dim', `(${issues.length})`)}`,
      ...issues.map(rowOf),
    ]);
    screen.result(sections.map((lines) => lines.join('\n  ')).join('\n\n'));
  }
  return 'done';
}
