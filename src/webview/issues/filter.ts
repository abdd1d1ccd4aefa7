import type { IssueGroup, IssueRow } from '../../protocol/issues';
import { fold, hasWord, namesIssue, wordsOf } from '../../protocol/word-search';

const haystacks = new WeakMap<IssueRow, string>();

function namesOf({ state, priority, project = '', cycle = '', cycleNumber, labels }: IssueRow): string[] {
  const numbered = cycleNumber === undefined ? '' : `cycle ${cycleNumber}`;
  return [state.name, priority.name, project, cycle, numbered, ...labels.map(({ name }) => name)];
}

function haystack(row: IssueRow): string {
  const text = haystacks.get(row) ?? fold([row.identifier, row.title, ...namesOf(row)].join('\n'));
  haystacks.set(row, text);
  return text;
}

export const isPartial = ({ count, rows }: IssueGroup): boolean => rows.length < count;

/** The filter's words. Where names are numbered, as in "Cycle 2" or "Phase 3", a number stays with the word before it. */
function termsOf(filter: string, groups: IssueGroup[]): string[] {
  const names = [...new Set(groups.flatMap(({ rows }) => rows.flatMap(namesOf)))];
  const numbered = new Set(names.flatMap((name) => fold(name).match(/\S+(?= \d)/g) ?? []));
  return wordsOf(filter).reduce<string[]>((terms, word) => {
    const last = terms.at(-1) ?? '';
    return /^\d/.test(word) && numbered.has(last) ? terms.with(-1, `${last} ${word}`) : [...terms, word];
  }, []);
}

/** Keeps the issues that have every word somewhere in what their row knows. One that the filter names comes first. */
export function filterGroups(groups: IssueGroup[], filter: string): IssueGroup[] {
  if (!filter.trim()) return groups;
  const terms = termsOf(filter, groups);
  const rank = (row: IssueRow | undefined): number => (row && namesIssue(terms, row.identifier) ? 0 : 1);
  return groups
    .map((group) => {
      const rows = group.rows.filter((row) => terms.every((term) => hasWord(haystack(row), term)));
      return { ...group, count: rows.length, rows: rows.sort((a, b) => rank(a) - rank(b)) };
    })
    .filter(({ rows }) => rows.length > 0)
    .sort((a, b) => rank(a.rows[0]) - rank(b.rows[0]));
}

/** The issue that Enter opens. For an identifier that is not in the list there is none, whatever mentions it. */
export function bestMatch(groups: IssueGroup[], filter: string): IssueRow | undefined {
  const first = filterGroups(groups, filter)[0]?.rows[0];
  const [identifier, key] = /^(\w+-)\d+$/.exec(filter.trim().toUpperCase()) ?? [];
  const isIdentifier = key && groups.some(({ rows }) => rows.some((row) => row.identifier.startsWith(key)));
  return isIdentifier && first?.identifier !== identifier ? undefined : first;
}
