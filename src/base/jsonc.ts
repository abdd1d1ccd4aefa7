import * as z from 'zod';
import { Failure } from './failure';

export const objectSchema = z.record(z.string(), z.unknown());

/** Reads JSON as editors write it, with comments and trailing commas. A mistake is named with its line. */
export async function parseObject(path: string, text: string): Promise<Record<string, unknown>> {
  // The package's main file is UMD, which cannot be bundled.
  const { parse, printParseErrorCode } = await import('jsonc-parser/lib/esm/main.js');
  const errors: NonNullable<Parameters<typeof parse>[1]> = [];
  const parsed: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const { data: values } = objectSchema.default({}).safeParse(parsed);
  const [error] = errors;
  if (values && !error) return values;
  const line = text.slice(0, error?.offset ?? 0).split('\n').length;
  const cause = error
    ? printParseErrorCode(error.error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase()
    : 'object expected';
  throw new Failure('refused', `${path} is not valid JSON: ${cause} on line ${line}.`);
}
