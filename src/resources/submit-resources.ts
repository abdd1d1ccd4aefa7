import * as z from 'zod';
import { defineTool, type Tool, type ToolOutput } from '../agent/tool';
import { describeFailure } from '../base/failure';

export const resourceSchema = z.object({
  title: z.string().trim().min(1),
  url: z.string().trim().min(1).describe('Copied exactly from a search result'),
  description: z.string().trim().min(1).describe('One sentence on how it helps with this issue'),
});
export type Resource = z.infer<typeof resourceSchema>;

export type Submission = { resources: Resource[] } | { problem: string };

/** A malformed answer reaches `judge` too, so that one place counts the bad ones and decides when to give up. */
export function submitResourcesTool(judge: (submission: Submission) => ToolOutput): Tool {
  const submit = (submission: Submission): ReturnType<Tool['prepare']> => ({
    line: { verb: 'Submitted resources' },
    run: () => Promise.resolve(judge(submission)),
  });
  const tool = defineTool({
    name: 'submit_resources',
    description: 'Hand in the resources that you chose, best first. This ends the task.',
    input: z.object({ resources: z.array(resourceSchema) }),
    readOnly: false,
    prepare: submit,
  });
  return {
    ...tool,
    async prepare(...call) {
      try {
        return await tool.prepare(...call);
      } catch (error) {
        return submit({ problem: describeFailure(error).message });
      }
    },
  };
}
