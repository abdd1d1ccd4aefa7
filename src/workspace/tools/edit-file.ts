import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import { Failure } from '../../base/failure';
import { countPlaceholders } from '../../base/redaction/redaction';
import { type Files, notFound } from './files';
import { refuseLineNumbers } from './line-numbers';
import { proposeText, resolveEditable } from './propose';
import { replaceText } from './replace-text';

export function editFileTool(files: Files): Tool {
  return defineTool({
    name: 'edit_file',
    description:
      'Replace text in a file that you have read. old_content must match exactly and only once, so keep it short ' +
      'but unique. An empty old_content creates a missing file.',
    input: z.object({
      file_path: z.string(),
      old_content: z.string(),
      new_content: z.string(),
      replace_all: z.boolean().optional(),
    }),
    readOnly: false,
    async prepare({ file_path, old_content, new_content, replace_all = false }, signal) {
      const place = await resolveEditable(files, file_path);

      async function revise(before: string | undefined): Promise<string> {
        refuseLineNumbers(place.name, before, new_content);
        if (old_content === '') {
          if (!before) return new_content;
          throw new Failure('refused', `${place.name} exists. Read it, and give the text to replace as old_content.`);
        }
        if (before === undefined) throw await notFound(files, place, signal);
        if (countPlaceholders(old_content) > countPlaceholders(before)) {
          throw new Failure('refused', 'A [redacted:…] placeholder is not the file’s real text. Edit around it.');
        }
        return replaceText(before, old_content, new_content, replace_all);
      }

      return { line: { verb: 'Edit', subject: place.name }, run: () => proposeText(files, place, revise) };
    },
  });
}
