import * as z from 'zod';
import { imageBlock } from '../../agent/image';
import { fitImage } from '../../agent/image-scaling';
import type { ToolLine } from '../../agent/journal/entries';
import type { InputBlock } from '../../agent/model';
import { defineTool, type Tool } from '../../agent/tool';
import { Failure } from '../../base/failure';
import { MAX_RESULT_BYTES } from '../../base/limits';
import { variableNamesIn } from '../../base/redaction/values';
import { byteLength, clipToBytes, plural } from '../../base/text';
import { splitLines, withoutEnding } from '../changes/lines';
import { readStaged, stagedState } from '../changes/overlay';
import { isEnvFile } from '../secrets/names';
import type { Place } from '../workspace';
import { type Files, isWithheld, notFound, requireFile, withheld } from './files';

const ROOM_BYTES = MAX_RESULT_BYTES - 500;
const IMAGE = /\.(png|jpe?g|gif|webp)$/i;
const PDF = /\.pdf$/i;

const input = z.object({
  file_path: z.string(),
  start_line: z.int().min(1).optional(),
  end_line: z.int().min(1).optional(),
  start_column: z.int().min(1).optional().describe('To go on inside a very long line'),
});
type Range = Omit<z.infer<typeof input>, 'file_path'>;

/** Gives the text for a path that names something else than a file of the workspace. */
export type ReadElsewhere = (path: string) => { line: ToolLine; read(): Promise<string> } | undefined;

export function readFileTool(files: Files, elsewhere?: ReadElsewhere): Tool {
  return defineTool({
    name: 'read_file',
    description:
      'Read a text file, image or PDF, with unsaved and staged edits. Each line comes after its number and a tab, which are not ' +
      'part of the file. For an env file you get only the variable names.',
    input,
    readOnly: true,
    async prepare({ file_path, ...range }, signal) {
      const other = elsewhere?.(file_path);
      if (other)
        return { line: other.line, run: async () => ({ content: numberLines(splitLines(await other.read()), range) }) };
      const place = await files.area.workspace.resolve(file_path);
      const line = { verb: 'Read', subject: place.givenName, isFile: true };
      return {
        line,
        run: async () => ({
          content:
            (await readPicture(files, place, range, signal)) ?? (await readForModel(files, place, range, signal)),
          line: { ...line, remark: isWithheld(files, place) ? 'names only' : describeRange(place, range) },
        }),
      };
    },
  });
}

/** An image, or pages of a PDF. Undefined for a file of any other kind. */
export async function readPicture(
  files: Files,
  place: Place,
  range: Range,
  signal: AbortSignal,
): Promise<InputBlock[] | undefined> {
  if (!IMAGE.test(place.name) && !PDF.test(place.name)) return undefined;
  const state = await stagedState(files.area, requireFile(files, place).file);
  if (!state) throw await notFound(files, place, signal);
  if (IMAGE.test(place.name)) return [imageBlock(await fitImage(state.bytes))];
  const { pdfBlocks } = await import('../../agent/pdf');
  return pdfBlocks(place.name, state.bytes, { first: range.start_line, last: range.end_line });
}

/** A file as the model may see it, whether it asks or the user mentions it. */
export async function readForModel(files: Files, place: Place, range: Range, signal: AbortSignal): Promise<string> {
  if (isWithheld(files, place)) return describeSecretFile(files, place);
  const text = await readStaged(files.area, requireFile(files, place).file);
  if (text === undefined) throw await notFound(files, place, signal);
  // A look at a few lines does not show the model what else has changed.
  const isPartial = (range.start_line ?? 1) > 1 || (range.end_line ?? Infinity) < splitLines(text).length;
  if (!isPartial || !files.seen.has(place.file)) files.seen.set(place.file, text);
  // Redacting first keeps a cut from falling inside a secret.
  return text === '' ? `${place.name} is empty.` : numberLines(splitLines(files.secrets.redact(text)), range);
}

async function describeSecretFile({ area }: Files, { file, name, givenName }: Place): Promise<string> {
  if (!isEnvFile(name) && !isEnvFile(givenName)) throw withheld(givenName);
  const names = variableNamesIn((await area.workspace.readSecret(file))?.text ?? '');
  return `The values in ${givenName} are withheld. It sets: ${names.join(', ') || 'nothing'}.`;
}

function numberLines(lines: string[], { start_line = 1, end_line = Infinity, start_column = 1 }: Range): string {
  if (start_line > Math.min(lines.length, end_line)) {
    throw new Failure('refused', `The file has ${plural(lines.length, 'line')}. Ask for a range inside it.`);
  }
  const shown: string[] = [];
  let room = ROOM_BYTES;
  for (let number = start_line; number <= Math.min(lines.length, end_line); number++) {
    const column = number === start_line ? start_column : 1;
    const text = withoutEnding(lines[number - 1] ?? '')
      .slice(column - 1)
      .toWellFormed();
    const fitting = clipToBytes(text, Math.max(0, room));
    if (fitting.length === text.length && room > 0) {
      shown.push(`${number}\t${text}`);
      room -= byteLength(text) + String(number).length + 2;
    } else if (shown.length > 0) {
      return `${shown.join('\n')}\n[Cut at 50 KB. The file has ${lines.length} lines. Go on with start_line ${number}.]`;
    } else {
      const rest = `start_line ${number} and start_column ${column + fitting.length}`;
      return `${number}\t${fitting}\n[Cut at 50 KB, inside this line. Go on with ${rest}.]`;
    }
  }
  return shown.join('\n');
}

function describeRange({ name }: Place, { start_line = 1, end_line }: Range): string | undefined {
  const unit = PDF.test(name) ? 'page' : 'line';
  if (end_line !== undefined) return `${unit}s ${start_line}–${end_line}`;
  return start_line > 1 ? `from ${unit} ${start_line}` : undefined;
}
