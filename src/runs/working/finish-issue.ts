import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import type { Submission } from '../records';

const filled = z.string().trim().min(1);

const input = z.object({
  summary: filled.describe('What changed, in a few sentences, for the issue’s readers'),
  proof: z
    .union([
      z.strictObject({
        command: filled.describe('Runs the tests of this issue, from the project’s root'),
        files: z.array(filled).min(1).describe('The test files that it runs, and their helpers'),
      }),
      z.strictObject({ browser_check: filled.describe('The name of a saved browser check') }),
    ])
    .optional()
    .describe('Must pass with your change and fail without it. Leave out only if nothing can be tested'),
  notes: z.string().trim().optional().describe('What whoever takes the next issue should know'),
  replies: z
    .array(z.object({ id: filled, text: filled }))
    .optional()
    .describe('Only when a pull request’s review is passed to you: one for each thread or review'),
  wrong_repository: z
    .boolean()
    .optional()
    .describe('The issue is not about this repository at all. It is put back as it was. Say why in the summary'),
});

/** `accept` refuses a submission by throwing, and so does `putBack`. */
export function finishIssueTool(
  accept: (submission: Submission) => Promise<void>,
  putBack: (why: string) => Promise<void>,
): Tool {
  return defineTool({
    name: 'finish_issue',
    description: 'Hand the work in. Throughline commits it and runs the checks, and tells you if one fails.',
    input,
    readOnly: false,
    prepare: ({ wrong_repository: isElsewhere, ...submission }) => ({
      line: { verb: isElsewhere ? 'Found that the issue is not about this repository' : 'Handed in the work' },
      async run() {
        await (isElsewhere ? putBack(submission.summary) : accept(submission));
        return { content: isElsewhere ? 'The issue is put back.' : 'Handed in. The checks run next.', finishes: true };
      },
    }),
  });
}
