import type * as z from 'zod';

/** A copy with half characters replaced. The API refuses any request that holds one, so they must stay out of history. */
export function wellFormed<T>(value: T): T {
  return JSON.parse(
    JSON.stringify(value, (_, part: unknown) => (typeof part === 'string' ? part.toWellFormed() : part)),
  ) as T;
}

/** Undefined when the text is not JSON or does not fit the schema. */
export function parseJson<T>(text: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
