import * as z from 'zod';
import { withLf } from '../core/changes/lines';
import { Failure } from '../core/failure';
import { defineTool, type Tool } from '../core/tool';
import type { Files } from './files';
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
        const seen = files.seen.get(place.file);
        if (before === undefined || seen === undefined || withLf(seen) === withLf(before)) return content;
        throw new Failure(
          'conflict',
          `${place.name} has changed since you read it. Read it again, and keep those changes.`,
        );
      }

      return { line: { verb: 'Write', subject: place.name }, run: () => proposeText(files, place, revise) };
    },
  });
}
