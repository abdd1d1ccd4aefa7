import { withSettings } from '../../app/app';
import { plannerOf } from '../../app/options';
import { describeFailure, Failure } from '../../base/failure';
import type { Team } from '../../linear/issue';
import type { PlannedIssue } from '../../linear/project';
import { createPlan } from '../../plan/create';
import { draftPlan } from '../../plan/draft';
import type { Created, Draft, Planner } from '../../plan/planner';
import { openProjectFolder, readSpec } from '../../plan/project-folder';
import { createdSummary } from '../../plan/text';
import { tickedIssues, withoutSkipped } from '../../plan/ticks';
import { type Outcome, UsageError } from '../arguments';
import type { PlanArgs } from '../commands';
import type { Host } from '../host';
import { pick } from '../terminal/choose';
import { plainLine } from '../terminal/text';
import { confirmPlan, previewOf } from './preview';

export async function plan(args: PlanArgs, host: Host): Promise<Outcome> {
  const { screen, dialog, signal, setting } = host;
  const [path] = args.operands;
  if (!path) throw new UsageError('Name the file that holds the spec.');
  const spec = await readSpec(path).catch((error: unknown) => {
    const { kind, message } = describeFailure(error);
    throw kind === 'not_found' ? new UsageError(message) : error;
  });

  const app = withSettings(host, { model: args.model, 'limits.usd': args.budget });
  const planner: Planner = {
    ...plannerOf(app, openProjectFolder(host.folder)),
    onProgress: ({ text }) => screen.progress(text),
  };
  const request = {
    spec,
    team: args.team ?? host.keys.defaultTeam,
    pickTeam: (teams: Team[]) => pickTeam(teams, host),
    issueCount: args.issues ?? setting('plan.issueCount'),
    again: args.again,
    dryRun: args['dry-run'],
  };
  const draft = await draftPlan(planner, request, signal);
  screen.status();
  for (const remark of draft.remarks) screen.warn(remark);

  const ticked = tickedIssues(draft);
  const mayTick = dialog !== undefined && !args.yes && draft.issues.length > 0;
  const isOnlyShown = args['dry-run'] ?? (draft.isUpToDate && !mayTick);
  if (isOnlyShown || (!args.yes && !dialog)) {
    const shown = withoutSkipped(ticked, draft.issues);
    if (args.json) screen.json(jsonOf(draft, shown));
    else screen.result(previewOf(draft, shown, screen.out));
    if (isOnlyShown) return 'done';
    screen.warn('Nothing was created, since there is no terminal to confirm on. Add --yes to create this.');
    return 'unfinished';
  }

  const chosen = dialog && !args.yes ? await confirmPlan(draft, dialog, signal) : ticked;
  if (!chosen) throw new Failure('refused', 'Nothing was created.');
  try {
    printCreated(draft, await createPlan(planner, draft, chosen, signal), args, host);
    return 'done';
  } catch (error) {
    screen.problem(signal.aborted ? 'Stopped.' : host.explain(error));
    screen.note('Run the same command again to finish. Nothing is created twice.');
    return 'unfinished';
  }
}

async function pickTeam(teams: Team[], { screen, dialog, signal }: Host): Promise<Team> {
  if (dialog) screen.say(screen.err('bold', 'Which team is the project for?'));
  const team = dialog && (await pick(dialog, teams, ({ key, name }) => `${name} (${key})`, signal));
  if (team) return team;
  throw new UsageError(`Name the team with --team or LINEAR_TEAM_ID: ${teams.map(({ key }) => key).join(', ')}.`);
}

function printCreated(draft: Draft, created: Created, args: PlanArgs, { screen }: Host): void {
  const { out } = screen;
  const { project, issues, remarks } = created;
  screen.status();
  for (const remark of remarks) screen.warn(remark);
  if (args.json) return screen.json(jsonOf({ ...draft, project }, issues));
  const width = issues.reduce((widest, { identifier }) => Math.max(widest, identifier.length), 0);
  const rows = issues.map(
    ({ identifier, title }) => `  ${out('cyan', plainLine(identifier).padEnd(width))}  ${plainLine(title)}`,
  );
  screen.result([out('bold', plainLine(createdSummary(created))), ...rows, plainLine(project.url)].join('\n'));
}

function jsonOf(draft: Draft, issues: (PlannedIssue & { identifier?: string; url?: string })[]): object {
  const titles = new Map([...draft.titles, ...issues.map(({ key, title }) => [key, title] as const)]);
  const included = new Set(issues.map(({ key }) => key));
  const left = draft.issues.filter(({ key }) => !included.has(key));
  return {
    project: { name: draft.projectName, url: draft.project?.url ?? null },
    issues: issues.map(({ title, description, priority, category, blockedBy, identifier, url }) => ({
      title,
      description,
      priority,
      category: category ?? null,
      blockedBy: blockedBy.flatMap((key) => titles.get(key) ?? []),
      identifier: identifier ?? null,
      url: url ?? null,
    })),
    unticked: left.map(({ key, title }) => ({ title, reason: draft.unticked.get(key) ?? null })),
  };
}
