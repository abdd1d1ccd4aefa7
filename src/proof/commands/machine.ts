import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../base/git';
import { realFolder } from '../../base/paths';
import { shortKey } from '../../base/storage/files';
import { signatureAt } from '../../base/storage/signature';

const RUNTIMES = ['node', 'bun', 'python3', 'python', 'go', 'cargo', 'java', 'ruby'];

export interface Machine {
  /** Changes when a language's runtime is replaced. */
  id: string;
  /** Whether the program is on the PATH. */
  has(program: string): boolean;
  /** The Python of a virtual environment that the user has made for the project, if checkouts can use it. */
  ownPython?: string;
}

export function machineOf(folder: string, env: NodeJS.ProcessEnv): Machine {
  const find = (program: string): string | undefined => findProgram(program, env, [folder]);
  const runtimes = RUNTIMES.flatMap((name) => find(name) ?? []).map(realFolder);
  // Only Linux can show a checkout at the project's own path, which is where an editable install leads.
  const inside = ['.venv', 'venv'].find(
    (name) => process.platform === 'linux' && existsSync(join(folder, name, 'pyvenv.cfg')),
  );
  const isActive = env.VIRTUAL_ENV ?? (env.CONDA_DEFAULT_ENV && env.CONDA_DEFAULT_ENV !== 'base');
  return {
    id: shortKey([process.arch, ...runtimes, signatureAt(...runtimes)].join()),
    has: (program) => find(program) !== undefined,
    ownPython: inside ? `${inside}/bin/python` : isActive && find('pytest') ? 'python3' : undefined,
  };
}

/** The machine as a set-up of the user's own leaves it, which makes no environment for Python but one that it names. */
export function afterSetUp(machine: Machine, script: string | undefined): Machine {
  if (script === undefined || machine.ownPython) return machine;
  const folder = /\.venv\b|\bvenv(?=\/)|(?<=venv )venv\b/.exec(script)?.[0];
  return { ...machine, ownPython: folder ? `${folder}/bin/python` : 'python3' };
}
