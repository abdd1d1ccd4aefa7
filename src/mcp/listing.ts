import * as z from 'zod';

const optionalText = z.string().optional().catch(undefined);

const toolSchema = z
  .object({
    name: z.string(),
    description: optionalText,
    inputSchema: z.unknown().optional(),
    execution: z.object({ taskSupport: optionalText }).optional().catch(undefined),
  })
  .catch({ name: '' });

/** A page of `tools/list`. With the SDK's own schema, or its `listTools`, one malformed tool would lose them all. */
export const toolPageSchema = z.object({ tools: z.array(toolSchema), nextCursor: optionalText });
