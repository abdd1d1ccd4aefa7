import { repositoryRoot } from '../test/support/paths';
import { run } from '../test/support/processes';

export async function npmRun(script: 'build' | 'package'): Promise<void> {
  console.log(script === 'build' ? 'Building' : 'Building throughline.vsix');
  await run([process.platform === 'win32' ? 'npm.cmd' : 'npm', 'run', script], { cwd: repositoryRoot, quiet: true });
}

/** A path as the user typed it is relative to where they called npm, which runs scripts in the package's root. */
export const callersFolder = process.env.INIT_CWD ?? process.cwd();

export function fail(error: Error): never {
  console.error(error.message);
  process.exit(1);
}
