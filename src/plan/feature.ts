import { paragraphs } from '../base/markdown';
import { MAX_TITLE_LENGTH } from '../linear/issue';
import { META_TITLE, type PlannedIssue } from '../linear/project';
import { type Named, referenceFinder } from './references';
import { normalised, withKeys } from './titles';

const MAX_LABEL_LENGTH = 80;
const MAX_QUOTED_LENGTH = 60;

/** A feature as the spec or the model gives it. Its texts are Markdown, and may be empty. */
export interface Feature {
  title: string;
  description: string;
  sections: { heading: string; body: string }[];
  priority: number;
  category: string;
  steps: string;
  criteria: string;
  aliases: Named['aliases'];
  /** Each line names one feature or several: those that it waits for, and those that wait for it. */
  blockers: string[];
  blocks: string[];
  /** Why the spec does not want it built. */
  unticked?: string;
}

const PRIORITY_WORDS = [
  /^(?:0|none|no priority|)$/,
  /^(?:p0|urgent|critical|highest|blocker)\b/,
  /^(?:high|must)\b/,
  /^(?:medium|normal|should)\b/,
  /^(?:low|lowest|could|nice.to.have)\b/,
];

/** Linear's number for "2", "P2", "2 (high)" or "High". */
export function parsePriority(text: string): number | undefined {
  const plain = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/^[^\p{L}\p{N}-]+/u, '')
    .trim();
  const digit = /^(?:p|priority)? ?0?([1-4])(?:\.0+)?(?![.,]?\d)/.exec(plain)?.[1];
  const priority = digit ? Number(digit) : PRIORITY_WORDS.findIndex((words) => words.test(plain));
  return priority < 0 || (priority === 0 && !plain && text.trim()) ? undefined : priority;
}

export function truncated(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export const labelName = (category: string): string | undefined => truncated(category, MAX_LABEL_LENGTH) || undefined;

function descriptionOf({ title, description, sections, steps, criteria }: Feature): string {
  const usual = [steps ? 'Every test step above passes' : 'It works as described', 'What worked before still works'];
  const parts = [
    ...sections,
    { heading: 'Test steps', body: steps },
    { heading: 'Acceptance criteria', body: criteria || usual.map((it) => `- [ ] ${it}`).join('\n') },
  ];
  return paragraphs(
    title.length > MAX_TITLE_LENGTH && !description.startsWith(title) && title,
    description,
    ...parts.map(({ heading, body }) => body && `## ${heading}\n\n${body}`),
  );
}

/** One issue for each feature. A blocker may also be one of the `known` titles. */
export function toIssues(
  all: Feature[],
  known: string[],
): { issues: PlannedIssue[]; unticked: Map<string, string>; remarks: string[] } {
  const wanted = all.filter(({ title }) => normalised(title) !== normalised(META_TITLE));
  const keyed = withKeys(wanted.map((feature) => ({ feature, title: truncated(feature.title, MAX_TITLE_LENGTH) })));
  const entries = keyed.map(({ feature, key, title }) => {
    const { priority, category, aliases } = feature;
    const description = descriptionOf(feature);
    const issue: PlannedIssue = { key, title, description, priority, category: labelName(category), blockedBy: [] };
    return { feature, issue, named: { key, title: feature.title, aliases, group: category } };
  });
  const issues = entries.map(({ issue }) => issue);
  const byKey = new Map(issues.map((issue) => [issue.key, issue]));
  const find = referenceFinder(
    entries.map(({ named }) => named),
    known,
  );

  const unlinked: string[] = [];
  for (const { feature, issue, named } of entries) {
    for (const { name, key } of feature.blockers.flatMap((line) => find(line, named))) {
      if (key) issue.blockedBy.push(key);
      else unlinked.push(`${quotedTitle(issue)} waits for “${name}”`);
    }
    for (const { name, key = '' } of feature.blocks.flatMap((line) => find(line, named))) {
      const blocked = byKey.get(key);
      if (blocked) blocked.blockedBy.push(issue.key);
      else unlinked.push(`${quotedTitle(issue)} blocks “${name}”`);
    }
  }
  for (const issue of issues) issue.blockedBy = [...new Set(issue.blockedBy)];

  const repeated = issues.filter(({ key, title }) => key !== normalised(title)).map(quotedTitle);
  const remarks = [
    ...remarkAbout(
      'Left out, since every project gets one anyway',
      wanted.length < all.length ? [`“${META_TITLE}”`] : [],
    ),
    ...remarkAbout('Not linked, since no one feature has that name or number', unlinked),
    ...remarkAbout('Not linked, since that would close a circle', breakCycles(issues)),
    ...remarkAbout('More than one feature has the same title, and each gets an issue', repeated),
  ];
  const unticked = keyed.flatMap(({ key, feature }) => (feature.unticked ? [[key, feature.unticked] as const] : []));
  return { issues, unticked: new Map(unticked), remarks };
}

export const quotedTitle = ({ title }: { title: string }): string => `“${truncated(title, MAX_QUOTED_LENGTH)}”`;

/** One remark for all the cases of a kind, or none. */
export const remarkAbout = (what: string, cases: string[]): string[] =>
  cases.length > 0 ? [`${what}: ${[...new Set(cases)].join('; ')}.`] : [];

/** Issues that wait for each other would never be ready, so the link that closes a cycle is dropped. */
function breakCycles(issues: PlannedIssue[]): string[] {
  const byKey = new Map(issues.map((issue) => [issue.key, issue]));
  const states = new Map<string, 'open' | 'done'>();
  const dropped: string[] = [];
  function visit(issue: PlannedIssue): void {
    states.set(issue.key, 'open');
    for (const blocker of issue.blockedBy.flatMap((key) => byKey.get(key) ?? [])) {
      if (!states.has(blocker.key)) visit(blocker);
      if (states.get(blocker.key) === 'done') continue;
      issue.blockedBy = issue.blockedBy.filter((key) => key !== blocker.key);
      dropped.push(`${quotedTitle(issue)} will not wait for ${quotedTitle(blocker)}`);
    }
    states.set(issue.key, 'done');
  }
  // From the end, so that the dropped link is one to a later issue.
  for (const issue of issues.toReversed()) if (!states.has(issue.key)) visit(issue);
  return dropped;
}
