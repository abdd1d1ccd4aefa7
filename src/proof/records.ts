import * as z from 'zod';

export const proofSchema = z.union([
  z.object({ command: z.string(), files: z.array(z.string()) }),
  z.object({ browser_check: z.string() }),
]);
export type Proof = z.infer<typeof proofSchema>;

/** In the order in which they are shown. */
const KIND_NAMES = {
  prepare: 'Set-up',
  proof: 'Proof passes with the change',
  proof_on_base: 'Proof fails without the change',
  check: 'Check command',
  browser: 'Browser check',
  review: 'Second reader',
};
const KINDS = Object.keys(KIND_NAMES) as (keyof typeof KIND_NAMES)[];

export const checkRecordSchema = z.object({
  /** `proof_on_base` passes when the proof fails without the change. */
  kind: z.enum(KINDS),
  /** A command, the name of a saved browser check, or the second reader's model. */
  name: z.string(),
  outcome: z.enum(['passed', 'failed', 'not_run']),
  message: z.string(),
  /** The evidence of a failure, redacted and capped. */
  output: z.string().optional(),
  /** Keys for the `EvidenceStore`. */
  screenshot: z.string().optional(),
  log: z.string().optional(),
});
export type CheckRecord = z.infer<typeof checkRecordSchema>;

export const checkTitle = ({ kind, name }: Pick<CheckRecord, 'kind' | 'name'>): string =>
  `${KIND_NAMES[kind]} (${name})`;

export const inOrderShown = (checks: readonly CheckRecord[]): CheckRecord[] =>
  checks.toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));

export const checkSentence = (check: CheckRecord): string => `${checkTitle(check)}: ${check.message}`;

/** Each check that did not pass, with its output. */
export function evidenceOf(checks: readonly CheckRecord[]): string {
  return checks
    .filter(({ outcome }) => outcome !== 'passed')
    .map((check) => [checkSentence(check), check.output?.trim()].filter(Boolean).join('\n'))
    .join('\n\n');
}
