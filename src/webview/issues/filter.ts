import type { IssueGroup, IssueRow } from '../../protocol/issues';

const haystacks = new WeakMap<IssueRow, string>();

/** Without letter case or accents, so that "zuruck" finds "Zurück". */
function fold(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
}

function haystack(row: IssueRow): string {
  const { identifier, title, state, priority, project, cycle, labels } = row;
  const text =
    haystacks.get(row) ??
    fold([identifier, title, state.name, priority.name, project, cycle, ...labels.map(({ name }) => name)].join(' '));
  haystacks.set(row, text);
  return text;
}

export const isPartial = ({ count, rows }: IssueGroup): boolean => rows.length < count;

/** Keeps the issues that have every word somewhere in what their row knows. */
export function filterGroups(groups: IssueGroup[], filter: string): IssueGroup[] {
  const words = fold(filter).split(/\s+/).filter(Boolean);
  if (!words.length) return groups;
  return groups
    .map((group) => {
      const rows = group.rows.filter((row) => words.every((word) => haystack(row).includes(word)));
      return { ...group, count: rows.length, rows };
    })
    .filter(({ rows }) => rows.length > 0);
}
