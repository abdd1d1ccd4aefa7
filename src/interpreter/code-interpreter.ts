import * as z from 'zod';
import { defineTool, type Tool } from '../agent/tool';
import { oneLine, shorten } from '../base/text';
import type { Interpreter } from './interpreter';

const MAX_CODE_LENGTH = 1_000_000;

export function codeInterpreterTool(interpret: Interpreter): Tool {
  return defineTool({
    name: 'code_interpreter',
    description:
      'Run JavaScript to calculate or reshape data. Returns the last value and the console output. ' +
      'No files, network, imports, timers or Intl; nothing is kept between calls; 4 s at most.',
    input: z.object({ code: z.string().refine((code) => code.length <= MAX_CODE_LENGTH, 'Send under 1 MB of code.') }),
    readOnly: true,
    prepare({ code }, signal) {
      const line = { verb: 'Ran JavaScript', subject: shorten(oneLine(code), 80) };
      return {
        line,
        async run() {
          const { output, result, failed } = await interpret(code, signal);
          const ending = result === '' ? '""' : result;
          return {
            content: output ? `Console:\n${output}\n\n${failed ? 'Failed' : 'Value'}: ${ending}` : ending,
            isError: failed,
          };
        },
      };
    },
  });
}
