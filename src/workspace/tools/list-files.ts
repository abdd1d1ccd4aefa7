import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import { Failure } from '../../base/failure';
import { plural } from '../../base/text';
import { listStaged } from '../changes/overlay';
import { type Files, printable, resolveScope } from './files';

const MAX_ROWS = 400;

export function listFilesTool(files: Files): Tool {
  const { workspace } = files.area;
  return defineTool({
    name: 'list_files',
    description: 'List the files in a folder and below it, leaving out ignored ones. Large folders are summarised.',
    input: z.object({
      directory_path: z.string().optional(),
      glob: z.string().optional().describe('Only names like this, such as *.test.ts'),
    }),
    readOnly: true,
    async prepare({ directory_path, glob }, signal) {
      const folder = await resolveScope(files, directory_path);
      const line = { verb: 'Listed', subject: [folder?.name, glob].filter(Boolean).join('/') || 'the workspace' };
      return {
        line,
        async run() {
          let { files: found } = await listStaged(files.area, folder?.file, signal);
          if (found.length === 0 && folder?.kind === 'missing') {
            throw new Failure('not_found', `${folder.name} does not exist. List its parent to see what does.`);
          }
          if (glob) {
            const among = { files: found, texts: new Map<string, string>() };
            const { matches, outcome } = await workspace.search(among, { glob, secrets: [], limit: Infinity }, signal);
            if (outcome === 'timeout') throw new Failure('refused', 'That glob takes too long. Use a simpler one.');
            found = matches.map(({ file }) => file);
          }
          const names = found.map((file) => workspace.nameOf(file)).sort();
          const depth = folder?.name ? folder.name.split('/').length : 0;
          return { content: summarise(names, depth), line: { ...line, remark: plural(names.length, 'file') } };
        },
      };
    },
  });
}

/** Shows as many levels as fit, and the folders below them as counts. */
export function summarise(names: string[], folderDepth: number): string {
  if (names.length === 0) return 'No files. Ignored files are not listed.';
  if (names.length <= MAX_ROWS) return names.map(printable).join('\n');

  const paths = names.map((name) => name.split('/'));
  let rows = rowsTo(paths, folderDepth + 1);
  for (let depth = folderDepth + 2; rows.length <= MAX_ROWS; depth++) {
    const deeper = rowsTo(paths, depth);
    if (deeper.length > MAX_ROWS) break;
    rows = deeper;
  }
  const more = `[${plural(names.length, 'file')} in all. List a folder or give a glob to see the rest.]`;
  return [...rows.slice(0, MAX_ROWS), more].join('\n');
}

function rowsTo(paths: string[][], depth: number): string[] {
  const counts = new Map<string, number>();
  for (const path of paths) {
    const row = path.slice(0, depth).join('/') + (path.length > depth ? '/' : '');
    counts.set(row, (counts.get(row) ?? 0) + 1);
  }
  return [...counts].map(([row, count]) => printable(row) + (row.endsWith('/') ? ` (${plural(count, 'file')})` : ''));
}
