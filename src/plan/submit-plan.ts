import * as z from 'zod';
import { defineTool, type Tool, type ToolOutput } from '../agent/tool';
import { MAX_TITLE_LENGTH } from '../linear/issue';

const text = z.string().trim().min(1);

const issueSchema = z.object({
  title: text.max(MAX_TITLE_LENGTH).describe('Short, and unlike any other'),
  description: text.describe('Markdown: what to build and why'),
  priority: z.int().min(1).max(4).describe('1 urgent, 2 high, 3 medium, 4 low'),
  category: text.describe('One or two words, for a label'),
  test_steps: z.array(text).min(1).describe('Without numbers'),
  acceptance_criteria: z.array(text).default([]),
  blocked_by: z.array(text).default([]).describe('The exact titles of earlier or existing issues'),
});
export type SubmittedIssue = z.infer<typeof issueSchema>;

export function submitPlanTool(receive: (issues: SubmittedIssue[], more: boolean) => ToolOutput): Tool {
  return defineTool({
    name: 'submit_plan',
    description: 'Hand in issues, in the order in which to build them. Unless `more` is true, this ends the task.',
    input: z.object({
      issues: z.array(issueSchema),
      more: z.boolean().default(false).describe('True if another call with further issues will follow'),
    }),
    readOnly: false,
    prepare: ({ issues, more }) => ({
      line: { verb: 'Submitted issues' },
      run: () => Promise.resolve(receive(issues, more)),
    }),
  });
}
