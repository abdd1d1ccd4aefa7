import { withSettings } from '../../app/app';
import { runOptionsOf } from '../../app/options';
import type { IssueName } from '../../linear/issue';
import type { BacklogHost } from '../../runs/host';
import type { Attempt, Run, RunOptions } from '../../runs/records';
import { startRun } from '../../runs/run';
import { previewRun } from '../../runs/scheduling/preview';
import { untilEnded } from '../../runs/until-ended';
import { type Outcome, UsageError } from '../arguments';
import type { RunArgs } from '../commands';
import { warnOfEffort } from '../effort';
import type { Host } from '../host';
import { choose } from '../terminal/choose';
import { issueRows } from '../terminal/format';
import { plainLine } from '../terminal/text';
import { backlogOf } from './backlog';
import { createPrinter } from './printer';
import { givenCommand, rememberCommands } from './project-commands';
import { printResult } from './result';
import { scopeFor } from './scope';

export async function run(args: RunArgs, host: Host): Promise<Outcome> {
  if (args.list && args.issue) throw new UsageError('--list shows the whole backlog, so it takes no --issue.');
  if (args.note && !args.issue) throw new UsageError('--note is for one issue, so it needs --issue.');
  const backlog = backlogOf(host, (it) => offerResume(host, it));
  const options = { ...optionsOf(args, host), scope: await scopeFor(args, host, backlog) };
  if (args.list) return list(options, args.json ?? false, host, backlog);

  await rememberCommands(args, backlog);
  // A missing key is reported by the run itself.
  const model = options.effort && (await host.model(options.model).catch(() => undefined));
  if (model) await warnOfEffort(withSettings(host, { effort: args.effort }), model, host);
  const printer = createPrinter(host, backlog.evidence);
  const ended = await untilEnded(host.signal, printer, (listener) => startRun(backlog, options, listener));
  printResult(host, ended, printer.attempts(), args.json ?? false);
  return wentWell(ended, printer.attempts()) ? 'done' : 'unfinished';
}

function optionsOf(args: RunArgs, host: Host): RunOptions {
  const { issue, note, base, model, parallel, budget, push = false, pr, isolated = false } = args;
  const flags = {
    model,
    effort: args.effort,
    'runs.parallel': parallel,
    'runs.issueBudget': args['issue-budget'],
    'runs.budget': budget,
  };
  const options = runOptionsOf(withSettings(host, flags));
  const [check, setup] = [givenCommand(args.check), givenCommand(args.setup)];
  return { ...options, issue, note, base, check, setup, push, pr, isolated, maxIterations: args['max-iterations'] };
}

async function offerResume({ screen, dialog, signal }: Host, issues: IssueName[]): Promise<IssueName[]> {
  const chosen: IssueName[] = [];
  for (const issue of issues) {
    const found = plainLine(`${issue.identifier} ${issue.title} was left in progress.`);
    if (!dialog) {
      screen.note(`${found} To take it up, run with --issue ${issue.identifier}.`);
      continue;
    }
    const choices = [
      { key: 'y', label: 'Resume it' },
      { key: 'n', label: 'Leave it' },
    ];
    screen.say(found);
    if ((await screen.hold(() => choose(dialog, choices, signal))).key === 'y') chosen.push(issue);
  }
  return chosen;
}

async function list(
  options: RunOptions,
  asJson: boolean,
  { screen, signal }: Host,
  backlog: BacklogHost,
): Promise<Outcome> {
  screen.status('Reading the backlog');
  const { ready } = await previewRun(backlog, options, signal);
  screen.status();
  if (asJson) {
    screen.json(ready.map(({ identifier, title, priority, url }) => ({ identifier, title, priority, url })));
  } else if (ready.length === 0) {
    screen.note('No issue is ready.');
  } else {
    screen.result(ready.map(issueRows(ready, screen.out)).join('\n'));
  }
  return 'done';
}

export function wentWell({ ending }: Run, attempts: Attempt[]): boolean {
  const endedInOrder = ['finished', 'nothing_ready', 'max_iterations'].includes(ending?.reason ?? '');
  const isGood = ({ outcome, pullRequestProblem }: Attempt): boolean =>
    (outcome?.status === 'done' || outcome?.status === 'proven') && !pullRequestProblem;
  return endedInOrder && attempts.every(isGood);
}
