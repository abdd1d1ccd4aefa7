import { MAX_TITLE_LENGTH } from '../../core/issue';
import { META_TITLE, type PlannedIssue } from '../../core/project';
import { normalised, withKeys } from './titles';

const MAX_LABEL_LENGTH = 80;

/** A feature as the spec or the model gives it. Its texts are Markdown, and may be empty. */
export interface Feature {
  title: string;
  description: string;
  sections: { heading: string; body: string }[];
  priority: number;
  category: string;
  steps: string;
  criteria: string;
  /** What other features may call it, besides its title. */
  aliases: string[];
  /** Each names one feature, or several with commas between them. */
  blockers: string[];
  blockersMayBeOther?: boolean;
}

const PRIORITY_WORDS = [
  /^(?:0|none|no priority|)$/,
  /^(?:p0|urgent|critical|highest|blocker)\b/,
  /^high\b/,
  /^(?:medium|normal)\b/,
  /^low(?:est)?\b/,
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

export function fitted(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export const labelName = (category: string): string | undefined => fitted(category, MAX_LABEL_LENGTH) || undefined;

function descriptionOf({ title, description, sections, steps, criteria }: Feature): string {
  const usual = [steps ? 'Every test step above passes' : 'It works as described', 'What worked before still works'];
  const parts = [
    ...sections,
    { heading: 'Test steps', body: steps },
    { heading: 'Acceptance criteria', body: criteria || usual.map((it) => `- [ ] ${it}`).join('\n') },
  ];
  return [
    title.length > MAX_TITLE_LENGTH && !description.startsWith(title) && title,
    description,
    ...parts.map(({ heading, body }) => body && `## ${heading}\n\n${body}`),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** One issue for each feature. A blocker may also be one of the `known` titles. */
export function toIssues(all: Feature[], known: string[]): { issues: PlannedIssue[]; remarks: string[] } {
  const remarks: string[] = [];
  const wanted = all.filter(({ title }) => normalised(title) !== normalised(META_TITLE));
  if (wanted.length < all.length) remarks.push(`Left out: “${META_TITLE}”, which every project gets anyway.`);
  const keyed = withKeys(wanted.map((feature) => ({ feature, title: fitted(feature.title, MAX_TITLE_LENGTH) })));

  // Later entries win: a title over a tag or an id, and those over a place in the list.
  const isNumberedByTag = wanted.some(({ aliases }) => aliases.some((alias) => /\d/.test(alias)));
  const keys = new Map([
    ...(isNumberedByTag ? [] : keyed.map(({ key }, index) => [String(index + 1), key] as const)),
    ...keyed.flatMap(({ feature, key }) => feature.aliases.flatMap(namesFor).map((name) => [name, key] as const)),
    ...known.map((title) => [normalised(title), normalised(title)] as const),
    ...keyed.toReversed().map(({ feature, key }) => [normalised(feature.title), key] as const),
  ]);
  const byWholeName = (name: string): string | undefined =>
    keys.get(normalised(name)) ?? keys.get(normalised(name.replace(/^\s*\d+[.)]\s/, '')));
  const lookUp = (name: string): string | undefined =>
    byWholeName(name) ??
    namesFor(name)
      .map((it) => keys.get(it))
      .find(Boolean);

  const issues = keyed.map(({ feature, key, title }) => {
    // "Feature 1, Feature 2" also starts with a feature's number, so only a whole name keeps a line together.
    const names = feature.blockers
      .flatMap((line) => (byWholeName(line) ? [line] : line.split(/[,;]/)))
      .flatMap((part) => (byWholeName(part) ? [part] : part.split(/\s(?:and|&)\s/)))
      .filter((name) => /[\p{L}\p{N}]/u.test(name) && !/^(?:none|n a|nothing)$/.test(normalised(name)));
    for (const name of feature.blockersMayBeOther ? [] : names.filter((it) => !lookUp(it))) {
      remarks.push(
        `“${title}” waits for “${name.trim()}”, which is not a feature, so that is only in its description.`,
      );
    }
    if (key !== normalised(title)) remarks.push(`More than one feature is called “${title}”. Each gets an issue.`);
    const blockedBy = [...new Set(names.flatMap((name) => lookUp(name) ?? []))];
    const { priority, category } = feature;
    return { key, title, description: descriptionOf(feature), priority, category: labelName(category), blockedBy };
  });
  return { issues, remarks: [...new Set([...remarks, ...breakCircles(issues)])] };
}

/** `feature_6_themes` also goes by "6 themes" and by "6". */
function namesFor(alias: string): string[] {
  const short = normalised(alias.replace(/^\W*(?:features?|#)/i, '')).replace(/^#\s*/, '');
  const number = /^\s*\W*feature/i.test(alias) ? /^\d+\b(?! \d)/.exec(short)?.[0] : undefined;
  return [short, number && String(Number(number))].filter((name): name is string => Boolean(name));
}

/** Issues that wait for each other would never be ready, so the link that closes a circle is dropped. */
function breakCircles(issues: PlannedIssue[]): string[] {
  const byKey = new Map(issues.map((issue) => [issue.key, issue]));
  const states = new Map<string, 'open' | 'done'>();
  const remarks: string[] = [];
  function visit(issue: PlannedIssue): void {
    states.set(issue.key, 'open');
    for (const blocker of issue.blockedBy.flatMap((key) => byKey.get(key) ?? [])) {
      if (!states.has(blocker.key)) visit(blocker);
      if (states.get(blocker.key) === 'done') continue;
      issue.blockedBy = issue.blockedBy.filter((key) => key !== blocker.key);
      remarks.push(`“${issue.title}” will not wait for “${blocker.title}”, since that would close a circle.`);
    }
    states.set(issue.key, 'done');
  }
  // From the end, so that the link that goes is one that points down the list.
  for (const issue of issues.toReversed()) if (!states.has(issue.key)) visit(issue);
  return remarks;
}
