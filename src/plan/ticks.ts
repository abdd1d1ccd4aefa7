import type { PlannedIssue } from '../linear/project';
import { quotedTitle, remarkAbout } from './feature';
import type { Draft } from './planner';
import type { ProjectFile, UntickedIssue } from './project-file';

/** The issues that are created unless the user says otherwise. */
export const tickedIssues = ({ issues, unticked }: Pick<Draft, 'issues' | 'unticked'>): PlannedIssue[] =>
  issues.filter(({ key }) => !unticked.has(key));

/** Why issues start out unticked, by key: the spec or an earlier plan says so. Those confirmed since stay ticked. */
export function untickedIn(
  issues: PlannedIssue[],
  bySpec: Map<string, string> | undefined,
  file: ProjectFile | undefined,
): Map<string, string> {
  const confirmed = new Set(file?.throughline?.unfinished?.issues.map(({ key }) => key));
  const earlier = new Set(file?.throughline?.unticked?.map(({ key }) => key));
  return new Map(
    issues.flatMap(({ key }) => {
      const reason = bySpec?.get(key) ?? (earlier.has(key) ? 'left out of an earlier plan' : undefined);
      return reason && !confirmed.has(key) ? [[key, reason]] : [];
    }),
  );
}

export function untickedRemarks(issues: PlannedIssue[], unticked: Map<string, string>): string[] {
  const out = new Map(issues.filter(({ key }) => unticked.has(key)).map((issue) => [issue.key, issue]));
  const links = tickedIssues({ issues, unticked }).flatMap((issue) =>
    issue.blockedBy
      .flatMap((key) => out.get(key) ?? [])
      .map((blocker) => `${quotedTitle(issue)} waits for ${quotedTitle(blocker)}`),
  );
  const reasons = [...out.values()].map((issue) => `${quotedTitle(issue)} (${unticked.get(issue.key) ?? ''})`);
  return [...remarkAbout('Unticked', reasons), ...remarkAbout('Not linked while the blocker is unticked', links)];
}

/** The issues that the user has unticked, to save for the next plan. Those that the spec unticks are not saved. */
export function untickedAfter(draft: Draft, chosen: PlannedIssue[], file: ProjectFile | undefined): UntickedIssue[] {
  const all = [...(file?.throughline?.unticked ?? []), ...tickedIssues(draft)];
  const left = new Map(all.map(({ key, title }) => [key, { key, title }]));
  for (const { key } of chosen) left.delete(key);
  return [...left.values()];
}

/** Drops the links to unticked issues. An issue that one of them blocked gets that one's blockers instead. */
export function withoutSkipped(chosen: PlannedIssue[], offered: PlannedIssue[]): PlannedIssue[] {
  const skipped = new Map(offered.map((issue) => [issue.key, issue]));
  for (const { key } of chosen) skipped.delete(key);
  return chosen.map((issue) => {
    const keys = new Set(issue.blockedBy);
    for (const key of keys) for (const further of skipped.get(key)?.blockedBy ?? []) keys.add(further);
    return { ...issue, blockedBy: [...keys].filter((key) => !skipped.has(key)) };
  });
}
