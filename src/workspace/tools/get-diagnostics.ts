import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import type { Language } from '../../base/language';
import { plural } from '../../base/text';
import { resolveScope } from './files';
import { listProblems, stagedCaveat, visibleTo } from './positions';
import type { ToolScope } from './toolbox';

export function getDiagnosticsTool(scope: ToolScope, language: Language): Tool {
  return defineTool({
    name: 'get_diagnostics',
    description: 'List the errors and warnings that the editor shows now.',
    input: z.object({ file_path: z.string().optional() }),
    readOnly: true,
    async prepare({ file_path }) {
      const only = await resolveScope(scope, file_path);
      const line = { verb: 'Checked problems', subject: only?.name };
      return {
        line,
        async run() {
          const all = await visibleTo(scope, language.problems());
          const problems = all.filter(({ name }) => !only?.name || `${name}/`.startsWith(`${only.name}/`));
          const listed =
            listProblems(scope, problems) || 'No problems. Many languages check only the files that are open.';
          return {
            content: listed + (await stagedCaveat(scope)),
            line: { ...line, remark: plural(problems.length, 'problem') },
          };
        },
      };
    },
  });
}
