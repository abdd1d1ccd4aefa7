import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { statsOf } from '../../base/storage/signature';
import { shellWord } from '../../base/text';

interface StepWatch {
  /** For bash's BASH_ENV. */
  script: string;
  /** Call it once, when the command has ended. */
  finish(): { hasStarted: boolean; hadFailure: boolean };
}

/**
 * `npm test | tail` exits with 0 whatever the tests do, and `pipefail` would change how a command runs. So bash notes
 * any step that fails, in a folder that it can write to. A reader that stops early, as `head` does, is no failure.
 */
export function watchSteps(folder: string): StepWatch {
  const script = join(folder, randomUUID());
  const [started, failed] = [`${script}.started`, `${script}.failed`];
  // The last argument keeps $_ as it was. What fails within a function or a sourced file is that one's own affair.
  const text = `unset BASH_ENV; : > ${shellWord(started)}
__on_step='{ __step "\${PIPESTATUS[@]}" "$_"; } 2>/dev/null'
__step() {
  ((\${#BASH_SOURCE[@]} > 1)) && return 0
  [[ \${__depth-} == "$BASH_SUBSHELL" ]] || { __depth=$BASH_SUBSHELL; trap "$__on_step" EXIT; }
  while (($# > 1)); do [[ $1 == 0 || $1 == 141 ]] || : >| ${shellWord(failed)}; shift; done
}
set -T; trap "$__on_step" DEBUG`;
  writeFileSync(script, text, { flag: 'wx' });
  return {
    script,
    finish() {
      const seen = { hasStarted: statsOf(started) !== undefined, hadFailure: statsOf(failed) !== undefined };
      for (const file of [script, started, failed]) rmSync(file, { force: true, recursive: true });
      return seen;
    },
  };
}
