import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import { Failure } from '../../base/failure';
import { existsStaged, proposeMove } from '../changes/overlay';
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
      const to = await resolveRemovable(files, new_path);
      const subject = `${from.name} → ${to.name}`;
      return {
        line: { verb: 'Move', subject },
        run: () =>
          area.exclusively(async () => {
            if (!(await existsStaged(area, from.file))) throw await notFound(files, from, signal);
            if (await existsStaged(area, to.file)) {
              throw new Failure('conflict', `${to.name} already exists. Choose another path, or edit that file.`);
            }
            const outcome = await stageOrWrite(files, [from, to], () => proposeMove(area, from.file, to.file));
            return { content: `Moved ${from.name} to ${to.name}. ${outcome}`, line: { verb: 'Moved', subject } };
          }),
      };
    },
  });
}
