import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import { Failure } from '../../base/failure';
import { withLf } from '../changes/lines';
import type { Place } from '../workspace';
import type { Files } from './files';
import { refuseLineNumbers } from './line-numbers';
import { proposeText, resolveEditable } from './propose';

export function writeFileTool(files: Files): Tool {
  return defineTool({
    name: 'write_file',
    description: 'Create a file, or replace all of one. To change part of a file, use edit_file.',
    input: z.object({ file_path: z.string(), content: z.string() }),
    readOnly: false,
    async prepare({ file_path, content }) {
      const place = await resolveEditable(files, file_path);

      function revise(before: string | undefined): string {
        refuseLineNumbers(place.name, before, content);
        const seen = files.seen.get(place.file);
        if (before === undefined) return content;
        if (seen === undefined ? !wasReadEarlier(files, place) : withLf(seen) === withLf(before)) return content;
        throw new Failure(
          'conflict',
          `${place.name} may have changed since you read it. Read all of it again, and keep those changes.`,
        );
      }

      return { line: { verb: 'Write', subject: place.name }, run: () => proposeText(files, place, revise) };
    },
  });
}

/** What the model saw before the chat was reopened is no longer known, so it cannot be taken as current. */
function wasReadEarlier({ area }: Files, { name }: Place): boolean {
  const { entries } = area.journal;
  const blocks = entries.flatMap((entry) => (entry.type === 'reply' ? entry.content : []));
  const reads = new Set(blocks.flatMap((it) => (it.type === 'tool_use' && it.name === 'read_file' ? [it.id] : [])));
  return entries.some((it) => it.type === 'result' && reads.has(it.id) && it.line.isFile && it.line.subject === name);
}
