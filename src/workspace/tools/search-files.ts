import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import { describeFailure, Failure } from '../../base/failure';
import { plural } from '../../base/text';
import { listStaged } from '../changes/overlay';
import { type Files, printable, resolveScope } from './files';

const MAX_MATCHES = 100;

const CLOSING_LINES = {
  complete: [],
  limit: [`[Only the first ${MAX_MATCHES} matches. Narrow the pattern, path or glob to see the rest.]`],
  timeout: ['[The search ran out of time and is incomplete. Use a simpler pattern, or a path or glob.]'],
};

export function searchFilesTool(files: Files): Tool {
  const { area, secrets } = files;
  const { workspace } = area;
  return defineTool({
    name: 'search_files',
    description:
      'Find lines that match a JavaScript regular expression, as path:line:text. ' +
      'It skips ignored, binary and secret files.',
    input: z.object({
      pattern: z.string().min(1),
      path: z.string().optional().describe('A folder or file to search'),
      glob: z.string().optional().describe('Only names like this, such as *.ts'),
      ignore_case: z.boolean().optional(),
    }),
    readOnly: true,
    async prepare({ pattern: source, path, glob, ignore_case }, signal) {
      const pattern = compile(source, ignore_case);
      const scope = await resolveScope(files, path);
      const line = { verb: 'Searched', subject: source };
      return {
        line,
        async run() {
          const listed = await listStaged(area, scope?.file, signal);
          if (listed.files.length === 0 && scope?.kind === 'missing') {
            throw new Failure('not_found', `${scope.name} does not exist. Search without a path.`);
          }
          const open = listed.files.filter((file) => !secrets.withholds({ file, name: workspace.nameOf(file) }));
          const { matches, outcome } = await workspace.search(
            { files: open.sort(), texts: listed.texts, glob, pattern, secrets: secrets.values(), limit: MAX_MATCHES },
            signal,
          );
          const rows = matches.map((match) => `${printable(workspace.nameOf(match.file))}:${match.line}:${match.text}`);
          const count = outcome === 'limit' ? `${MAX_MATCHES}+ matches` : plural(rows.length, 'match', 'matches');
          return {
            content:
              [...rows, ...CLOSING_LINES[outcome]].join('\n') || 'No matches. Try a shorter pattern, or ignore_case.',
            line: { ...line, remark: outcome === 'timeout' ? 'timed out' : count },
          };
        },
      };
    },
  });
}

function compile(source: string, ignoreCase = false): RegExp {
  // Models often write the inline flag of other dialects.
  const bare = source.replace(/^\(\?i\)/, '');
  try {
    return new RegExp(bare, ignoreCase || bare !== source ? 'mi' : 'm');
  } catch (error) {
    throw new Failure('refused', `${describeFailure(error).message}. Escape ( ) [ ] { } . * + ? to find them as text.`);
  }
}
