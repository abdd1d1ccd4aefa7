import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import type { Language, Position } from '../../base/language';
import { shorten } from '../../base/text';
import { untilAborted } from '../../base/waiting';
import { splitLines } from '../changes/lines';
import { resolveScope } from './files';
import { stagedCaveat, visibleTo } from './positions';
import type { ToolScope } from './toolbox';

const MAX_REFERENCES = 40;
const NOT_FOUND = 'The language server knows no such symbol. Give a file_path in its language, or use search_files.';

export function findSymbolTool(scope: ToolScope, language: Language): Tool {
  async function quote(positions: Position[]): Promise<string[]> {
    const visible = await visibleTo(scope, positions);
    const texts = new Map<string, string[]>();
    const rows: string[] = [];
    for (const { file, name, line } of visible.slice(0, MAX_REFERENCES)) {
      if (!texts.has(file)) {
        const read = await scope.area.workspace.read(file).catch(() => undefined);
        texts.set(file, splitLines(scope.secrets.redact(read?.text ?? '')));
      }
      rows.push(`${name}:${line}:${shorten(texts.get(file)?.[line - 1]?.trim() ?? '', 200)}`);
    }
    return visible.length > rows.length ? [...rows, `[${visible.length - rows.length} more. Use search_files.]`] : rows;
  }

  return defineTool({
    name: 'find_symbol',
    description: 'Find where a function, class or variable is defined and used, by its exact name.',
    input: z.object({
      name: z.string().min(1),
      file_path: z.string().optional().describe('A file that uses it'),
    }),
    readOnly: true,
    async prepare({ name, file_path }, signal) {
      const near = await resolveScope(scope, file_path);
      return {
        line: { verb: 'Looked up', subject: name },
        async run() {
          const uses = await untilAborted(
            language.findSymbol(name, near?.kind === 'file' ? near.file : undefined),
            signal,
          );
          const sections: string[] = [];
          for (const { kind, definition, references } of uses) {
            const [defined] = await quote([definition]);
            if (defined)
              sections.push([`${kind} defined at ${defined}`, 'References:', ...(await quote(references))].join('\n'));
          }
          return { content: (sections.join('\n\n') || NOT_FOUND) + (await stagedCaveat(scope)) };
        },
      };
    },
  });
}
