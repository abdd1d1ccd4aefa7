import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import { type Files, notFound } from './files';
import { proposeText, resolveRemovable } from './propose';

export function deleteFileTool(files: Files): Tool {
  return defineTool({
    name: 'delete_file',
    description: 'Delete one text file.',
    input: z.object({ file_path: z.string() }),
    readOnly: false,
    async prepare({ file_path }, signal) {
      const place = await resolveRemovable(files, file_path);
      return {
        line: { verb: 'Delete', subject: place.name },
        run: () =>
          proposeText(files, place, async (before) => {
            if (before === undefined) throw await notFound(files, place, signal);
            return undefined;
          }),
      };
    },
  });
}
