import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import { describeFailure, Failure } from '../../base/failure';
import { namesUpTo, plural } from '../../base/text';
import { listStaged } from '../changes/overlay';
import type { Match, Searched, SearchResult, Skipped, Wanted } from '../workspace';
import { type Files, printable, resolveScope } from './files';

const MAX_MATCHES = 100;
const MAX_CONTEXT_LINES = 50;
const MAX_SKIPPED = 5;
const NO_MATCHES =
  'No matches. Try a shorter pattern, or ignore_case. Ignored files were skipped: to search some, give their folder as path.';

const SKIPPED: Record<Skipped['why'], string> = {
  binary: 'as binary for a NUL byte, though they match',
  large: 'as over 10 MB',
  unreadable: 'as not readable',
};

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
      context_lines: z.int().min(0).optional(),
    }),
    readOnly: true,
    async prepare({ pattern: source, path, glob, ignore_case, context_lines = 0 }, signal) {
      const pattern = compile(source, ignore_case);
      const scope = await resolveScope(files, path);
      const line = { verb: 'Searched', subject: source };
      const nameOf = (file: string): string => printable(workspace.nameOf(file));

      async function list(wanted: Wanted): Promise<Searched> {
        const listed = await listStaged(area, scope?.file, signal, wanted);
        if (listed.files.length > 0 || scope?.kind !== 'missing') return { ...listed, files: listed.files.sort() };
        throw new Failure('not_found', `${scope.name} does not exist. Search without a path.`);
      }
      const withholds = (file: string): boolean => secrets.withholds({ file, name: workspace.nameOf(file) });
      const context = Math.min(context_lines, MAX_CONTEXT_LINES);
      const search = (wanted: Wanted): Promise<SearchResult> =>
        workspace.search(
          list(wanted),
          { glob, pattern, context, secrets: secrets.values(), withholds, limit: MAX_MATCHES },
          signal,
        );

      return {
        line,
        async run() {
          const visible = await search('searched');
          // Naming a folder is asking to see inside it, also where only some of it is ignored.
          const looksFurther =
            visible.matches.length === 0 &&
            visible.outcome === 'complete' &&
            scope?.kind === 'folder' &&
            scope.name !== '';
          const { matches, skipped, outcome } = looksFurther ? await search('all') : visible;
          const rows = [
            ...(matches.length > 0 ? rowsOf(matches, nameOf, context > 0) : outcome === 'complete' ? [NO_MATCHES] : []),
            ...(looksFurther && matches.length > 0 ? ['[These files are ignored ones. No other matches.]'] : []),
            ...describeSkipped(skipped, nameOf),
            ...CLOSING_LINES[outcome],
          ];
          const count = outcome === 'limit' ? `${MAX_MATCHES}+ matches` : plural(matches.length, 'match', 'matches');
          return { content: rows.join('\n'), line: { ...line, remark: outcome === 'timeout' ? 'timed out' : count } };
        },
      };
    },
  });
}

/** As grep prints them: each line once, with `-` for `:` around a match, and `--` where lines are left out. */
function rowsOf(matches: Match[], nameOf: (file: string) => string, hasContext: boolean): string[] {
  const rows: string[] = [];
  let last = { file: '', line: 0 };
  for (const [index, { file, line, text, before = [], after = [] }] of matches.entries()) {
    const next = matches[index + 1];
    for (const [at, shown] of [...before, text, ...after].entries()) {
      const number = line - before.length + at;
      if (next?.file === file && number >= next.line) break;
      if (last.file === file && number <= last.line) continue;
      if (hasContext && rows.length > 0 && (last.file !== file || number > last.line + 1)) rows.push('--');
      rows.push([nameOf(file), number, shown].join(number === line ? ':' : '-'));
      last = { file, line: number };
    }
  }
  return rows;
}

function describeSkipped(skipped: Skipped[], nameOf: (file: string) => string): string[] {
  return Object.entries(SKIPPED).flatMap(([why, reason]) => {
    const names = skipped.filter((it) => it.why === why).map(({ file }) => nameOf(file));
    return names.length > 0 ? `[Skipped ${reason}: ${namesUpTo(names, MAX_SKIPPED)}]` : [];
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
