import { withSettings } from '../../app/app';
import { Failure } from '../../base/failure';
import { parseIdentifier } from '../../linear/issue';
import { type Findings, findingsHere, isStale, readSaved } from '../../resources/saved';
import { postResources } from '../../resources/share';
import { type Outcome, UsageError } from '../arguments';
import type { ResourcesArgs } from '../commands';
import type { Host } from '../host';
import { issueHeading } from '../terminal/format';
import type { Paint } from '../terminal/screen';
import { plainLine } from '../terminal/text';
import { coverNewIssues } from './new-issues';
import { commentOf, linkLines, reportDelivery, research } from './steps';

export async function resources(args: ResourcesArgs, host: Host): Promise<Outcome> {
  const [reference] = args.operands;
  if (args.new) {
    if (reference !== undefined || args.refresh) throw new UsageError('--new takes neither ISSUE nor --refresh.');
    return coverNewIssues(args, host);
  }
  if (!reference) throw new UsageError('Name an issue, such as ENG-42, or use --new.');
  if (args.team ?? args.days) throw new UsageError('--team and --days go with --new.');

  const { screen, signal, store, workspace } = host;
  const { tracker, outbox } = await host.linear();
  screen.status(`Reading ${parseIdentifier(reference) ?? 'the issue'}`);
  const issue = await tracker.issue(reference, signal);
  const saved = async (): Promise<Findings | undefined> => findingsHere(await readSaved(store, issue.id), workspace);

  // What is posted is what the user last saw, and costs nothing more.
  let findings = await saved();
  if (findings?.links.length && !isStale(findings, issue) && !args.refresh) {
    screen.note(`Found on ${new Date(findings.at).toISOString().slice(0, 10)}. --refresh searches again.`);
  } else {
    const flags = { 'resources.model': args.model, 'limits.usd': args.budget };
    const { answer } = await research(issue, withSettings(host, flags));
    if (answer.status === 'failed') throw new Failure(answer.failure.kind, answer.failure.message, answer.failure);
    signal.throwIfAborted();
    findings = await saved();
    if (answer.status === 'empty' && findings?.links.length) screen.warn(`${answer.message} These are from before.`);
  }
  for (const remark of findings?.remarks ?? []) screen.note(remark);

  const { links = [], issues = [], files = [], versions = [] } = findings ?? {};
  if (!args.json) {
    const heading = issueHeading(issue, screen.out);
    const related = [
      list(
        'Related issues',
        issues.map(({ identifier, title }) => `${identifier} ${title}`),
        screen.out,
      ),
      list('Related files', files, screen.out),
      list('Aimed at', versions, screen.out),
    ];
    screen.result([heading, ...links.map((link) => linkLines(link, screen.out)), ...related.flat()].join('\n\n'));
  }

  let delivery;
  try {
    if (args.post) screen.status('Posting to Linear');
    delivery = args.post ? await postResources({ store, outbox }, issue, { replace: true }) : undefined;
  } finally {
    screen.status();
    const related = { issues: issues.map(({ identifier, title }) => ({ identifier, title })), files };
    if (args.json) screen.json({ issue: issue.identifier, resources: links, related, comment: commentOf(delivery) });
  }
  return !delivery || reportDelivery(issue, delivery, host) ? 'done' : 'unfinished';
}

function list(title: string, lines: string[], paint: Paint): string[] {
  return lines.length > 0 ? [[paint('bold', title), ...lines.map(plainLine)].join('\n  ')] : [];
}
