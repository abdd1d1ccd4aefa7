import type { Shell } from '../core/shell';

/**
 * Left alone, V8 spends seconds optimising the bash grammar after its first use, and the process cannot exit until it
 * has. The flag is set this late because a changed flag also voids the code cache of Node's own modules.
 */
export function withQuickExit(shell: Shell): Shell {
  return {
    ...shell,
    async parse(command) {
      (await import('node:v8')).setFlagsFromString('--wasm-tiering-budget=2000000000');
      return shell.parse(command);
    },
  };
}
