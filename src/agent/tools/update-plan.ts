import * as z from 'zod';
import { shorten } from '../../base/text';
import { planStepSchema } from '../journal/entries';
import { defineTool, type Tool } from '../tool';

const MAX_STEPS = 30;
const STEP_BYTES = 1_000;

// A refinement stays out of the schema that every request carries.
const input = z.object({
  steps: z.array(planStepSchema).refine(({ length }) => length > 0 && length <= MAX_STEPS, `Give 1 to ${MAX_STEPS}`),
});

export function updatePlanTool(redact: (text: string) => string): Tool {
  return defineTool({
    name: 'update_plan',
    description: 'Show the user your checklist, for work of three steps or more. Send it whole as steps change.',
    input,
    readOnly: true,
    prepare: ({ steps }) => ({
      line: { verb: 'Updated the plan' },
      run: () =>
        Promise.resolve({
          content: 'The checklist is shown.',
          plan: steps.map(({ text, status }) => ({ text: shorten(redact(text.toWellFormed()), STEP_BYTES), status })),
        }),
    }),
  });
}
