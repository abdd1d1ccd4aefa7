import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import { Failure } from '../../base/failure';
import { existsStaged, proposeMove } from '../changes/overlay';
import { differInCase } from '../disk/spelling';
import type { Place } from '../workspace';
import { type Files, notFound } from './files';
import { resolveRemovable, stageOrWrite } from './propose';

export function moveFileTool(files: Files): Tool {
  const { area } = files;
  return defineTool({
    name: 'move_file',
    description: 'Move or rename one file. Update what refers to it yourself.',
    input: z.object({ file_path: z.string(), new_path: z.string() }),
    readOnly: false,
    async prepare({ file_path, new_path }, signal) {
      const from = await resolveRemovable(files, file_path);
      const to = asSpelled(await resolveRemovable(files, new_path), from);
      const subject = `${from.name} → ${to.name}`;
      return {
        line: { verb: 'Move', subject },
        run: () =>
          area.exclusively(async () => {
            if (!(await existsStaged(area, from.file))) throw await notFound(files, from, signal);
            const isRespelling = to.file !== from.file && area.workspace.spellingOf(from.file, to.file) === from.file;
            if (!isRespelling && (await existsStaged(area, to.file))) {
              throw new Failure('conflict', `${to.name} already exists. Choose another path, or edit that file.`);
            }
            const outcome = await stageOrWrite(files, [from, to], () => proposeMove(area, from.file, to.file));
            return {
              content: `Moved ${from.name} to ${to.name}. ${outcome.message}`,
              line: { verb: 'Moved', subject },
            };
          }),
      };
    },
  });
}

/** A disk that ignores case leads the new name back to the old file. */
function asSpelled(to: Place, from: Place): Place {
  if (to.file !== from.file || !differInCase(to.givenName, from.name)) return to;
  if (dirname(to.givenName) !== dirname(from.name))
    throw new Failure('refused', 'This disk ignores case, so that is the same folder. Ask the user to rename it.');
  return { ...to, name: to.givenName, file: join(dirname(from.file), basename(to.givenName)) };
}
