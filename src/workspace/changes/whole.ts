import * as z from 'zod';
import { type FileState, isExecutable, textIn } from '../../base/file-state';
import { plural } from '../../base/text';
import { splitLines } from './lines';

/**
 * A change that lines cannot express: to a binary file, a link, a file's mode or its line endings. It is taken or left
 * as a whole. Undefined means no file.
 */
export interface Whole {
  before: FileState | undefined;
  after: FileState | undefined;
}

export function describeState(state: FileState | undefined): string[] {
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
