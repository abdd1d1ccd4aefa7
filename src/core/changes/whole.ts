import * as z from 'zod';
import { type FileState, isExecutable, textIn } from '../file-state';
import { plural } from '../text';
import type { Change } from './change';
import { splitLines } from './lines';

/**
 * A change that lines cannot express: to a binary file, a link, a file's mode or its line endings. It is taken or left
 * as a whole. Undefined means no file.
 */
export interface Whole {
  before: FileState | undefined;
  after: FileState | undefined;
}

/** Its one hunk is only for show: it describes the file before and after. */
export function wholeChange(file: string, { before, after }: Whole, id: string = crypto.randomUUID()): Change {
  const [base, lines] = [describe(before), describe(after)];
  let shared = 0;
  while (shared < Math.min(base.length, lines.length) - 1 && base.at(-1 - shared) === lines.at(-1 - shared)) shared++;
  const [removed = [], added = []] = [base, lines].map((side) => side.slice(0, side.length - shared));
  const kind = !before ? 'create' : !after ? 'delete' : 'edit';
  return { file, kind, base, hunks: [{ id, start: 0, removed, added }], whole: { before, after } };
}

function describe(state: FileState | undefined): string[] {
  if (!state) return [];
  if (state.isLink) return [`[Link to ${JSON.stringify(Buffer.from(state.bytes).toString())}]\n`];
  const text = textIn(state);
  const facts = [
    text === undefined ? 'Binary file' : 'Text file',
    plural(state.bytes.length, 'byte'),
    isExecutable(state) && 'executable',
    text?.includes('\r\n') && 'CRLF line endings',
  ];
  return [`[${facts.filter(Boolean).join(', ')}]\n`, ...splitLines(text ?? '')];
}

export const storedStateSchema = z
  .codec(z.object({ base64: z.string(), mode: z.number(), isLink: z.boolean() }), z.custom<FileState>(), {
    decode: ({ base64, ...rest }) => ({ ...rest, bytes: Buffer.from(base64, 'base64') }),
    encode: ({ bytes, ...rest }) => ({ ...rest, base64: Buffer.from(bytes).toString('base64') }),
  })
  .optional();
