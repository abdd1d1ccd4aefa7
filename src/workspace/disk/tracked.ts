import { execFile } from 'node:child_process';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { repositoryOf } from '../../base/git-directory';
import { signatureAt } from '../../base/storage/signature';

/** Git is asked once for each file, and again when its index has changed. */
export function createTrackedTest(): (file: string) => Promise<boolean> {
  const answers = new Map<string, { index: string; isTracked: Promise<boolean> }>();
  return (file) => {
    const repository = repositoryOf(dirname(file));
    if (!repository) return Promise.resolve(false);
    const index = signatureAt(join(repository.gitDir, 'index'));
    const earlier = answers.get(file);
    if (earlier?.index === index) return earlier.isTracked;
    const args = ['-c', 'core.fsmonitor=false', '--literal-pathspecs', 'ls-files', '--', basename(file)];
    const isTracked = promisify(execFile)('git', args, { cwd: dirname(file) }).then(
      ({ stdout }) => stdout !== '',
      () => false,
    );
    answers.set(file, { index, isTracked });
    return isTracked;
  };
}
