import { parse, v4, v5 } from 'uuid';
import * as z from 'zod';
import { type FailureInfo, failureInfoSchema, isTransient } from '../base/failure';
import { issueChangesSchema, issueNameSchema, newIssueSchema } from './issue';

const saved = z.object({
  /** For a create, also the id of the new record, which is what makes sending it twice harmless. */
  id: z.string(),
  /** Why the last attempt did not land. */
  failure: failureInfoSchema.optional(),
});

/** A comment, a new issue or a change that the user has decided on, as the outbox stores it. */
export const writeSchema = z.discriminatedUnion('kind', [
  saved.extend({ kind: z.literal('comment'), issue: issueNameSchema, body: z.string() }),
  saved.extend({
    kind: z.literal('topicComment'),
    issue: issueNameSchema,
    body: z.string(),
    topic: z.string(),
    replace: z.boolean(),
    /** The user asked for it, and so follows the issue from now on. */
    subscribe: z.boolean().optional(),
    /** The lines that this machine posted on the topic before. They tell our lines from those that the user added. */
    earlier: z.array(z.string()).optional(),
  }),
  saved.extend({ kind: z.literal('createIssue'), fields: newIssueSchema }),
  saved.extend({
    kind: z.literal('updateIssue'),
    issue: issueNameSchema,
    teamId: z.string(),
    changes: issueChangesSchema,
    /** The values that the user saw when they decided. */
    before: issueChangesSchema,
    /** The user's own earlier changes to these fields, any of which may have landed unseen. */
    replaced: z.array(issueChangesSchema).optional(),
    /** Takes the issue out of the archive or the trash first. */
    restore: z.boolean().optional(),
  }),
]);
export type Write = z.infer<typeof writeSchema>;
export type WriteOf<Kind extends Write['kind']> = Extract<Write, { kind: Kind }>;

/** Whether a write that failed like this is sent again without the user asking. */
export function willBeResent(failure: FailureInfo | undefined): boolean {
  return !failure || isTransient(failure) || failure.kind === 'unauthorized';
}

const NAMESPACE = 'b1f6f3a2-7c0e-4a55-9d43-5e0c2a8f61d7';

/** The same id on every machine for the same parts, shaped as a UUID v4 because Linear takes no other kind. */
export function derivedId(...parts: (string | number)[]): string {
  return v4({ random: parse(v5(JSON.stringify(parts), NAMESPACE)) });
}
