import type * as z from 'zod';

export type Stored<T> = { state: 'known'; value: T } | { state: 'newer' } | { state: 'damaged' };

/** Tells what a newer version saved, which must be left alone, from what is damaged. */
export function parseStored<T>(text: string, schema: z.ZodType<T>): Stored<T> {
  let written: unknown;
  try {
    written = JSON.parse(text);
  } catch {
    return { state: 'damaged' };
  }
  const result = schema.safeParse(written, { reportInput: true });
  if (result.success) return { state: 'known', value: result.data };
  return { state: result.error.issues.some(isUnknownChoice) ? 'newer' : 'damaged' };
}

/** A version, a state or a kind of entry that is there, and is none of those that we know. */
function isUnknownChoice({ code, input }: z.core.$ZodIssue): boolean {
  return (code === 'invalid_value' || code === 'invalid_union') && input !== undefined && input !== null;
}
