import type * as z from 'zod';

/** Undefined when the text is not JSON or does not fit the schema. */
export function parseJson<T>(text: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
