import * as z from 'zod';
import { NO_SPEND, spendSchema } from '../base/cost';
import type { Store } from '../base/storage/store';
import { type DescribedIssue, issueNameSchema } from '../linear/issue';
import { derivedId } from '../linear/writes';
import type { Workspace } from '../workspace/workspace';
import { resourceSchema } from './submit-resources';

const findingsSchema = z.object({
  at: z.number(),
  /** The issue as it was researched. */
  basis: z.object({ updatedAt: z.string(), fingerprint: z.string() }),
  links: z.array(resourceSchema.extend({ description: z.string() })),
  issues: z.array(issueNameSchema),
  files: z.array(z.string()),
  /** The dependencies that the search was aimed at, such as "express 4.21.2". */
  versions: z.array(z.string()),
  /** What the user should know about how these were found. */
  remarks: z.array(z.string()),
});
export type Findings = z.infer<typeof findingsSchema>;

const savedSchema = z.object({
  version: z.literal(1),
  findings: findingsSchema.optional(),
  /** Of all research on the issue, failed and stopped attempts included. */
  spend: spendSchema,
  /** Addresses of links, ids of issues and names of files. They stay dismissed when the issue is researched again. */
  dismissed: z.array(z.string()),
  /** The latest items that were written into the issue's comment from this machine. */
  posted: z.array(z.string()).optional(),
});
export type Saved = z.infer<typeof savedSchema>;

const NOTHING: Saved = { version: 1, spend: NO_SPEND, dismissed: [] };
const nameOf = (issueId: string): string => `resources/${issueId}`;

export async function readSaved(store: Store, issueId: string): Promise<Saved> {
  return (await store.read(nameOf(issueId), savedSchema)) ?? NOTHING;
}

export function changeSaved(store: Store, issueId: string, change: (saved: Saved) => Partial<Saved>): Promise<Saved> {
  return store.update(nameOf(issueId), savedSchema, (saved = NOTHING) => ({ ...saved, ...change(saved) }));
}

/** The findings without what was dismissed. */
export function withoutDismissed({ findings, dismissed }: Saved): Findings | undefined {
  return (
    findings && {
      ...findings,
      links: findings.links.filter(({ url }) => !dismissed.includes(url)),
      issues: findings.issues.filter(({ id }) => !dismissed.includes(id)),
      files: findings.files.filter((name) => !dismissed.includes(name)),
    }
  );
}

/** The findings with only the files that this workspace has, since another folder may have made them. */
export async function findingsHere(saved: Saved, workspace: Workspace): Promise<Findings | undefined> {
  const findings = withoutDismissed(saved);
  if (!findings) return undefined;
  const places = await Promise.all(findings.files.map((name) => workspace.resolve(name).catch(() => undefined)));
  return { ...findings, files: findings.files.filter((_, index) => places[index]?.kind === 'file') };
}

export type IssueText = Pick<DescribedIssue, 'title' | 'description' | 'updatedAt'>;

/** Fingerprints the issue's text. A new state, a comment or a ticked box does not make the findings stale. */
export function basisOf({ title, description, updatedAt }: IssueText): Findings['basis'] {
  const texts = [title, description].map((text) => text.replace(/(?:\[[ x]\]|\s)+/gi, ' ').trim());
  return { updatedAt, fingerprint: derivedId(...texts) };
}

/** Whether the issue's text was edited after the research. A cached copy from before it does not count. */
export function isStale({ basis }: Pick<Findings, 'basis'>, issue: IssueText | undefined): boolean {
  return issue !== undefined && issue.updatedAt >= basis.updatedAt && basisOf(issue).fingerprint !== basis.fingerprint;
}
