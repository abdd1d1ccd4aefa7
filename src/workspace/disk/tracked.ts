import { basename, dirname, join } from 'node:path';
import { gitIn } from '../../base/git';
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
    // A file that git cannot vouch for stays a secret.
    const isTracked = gitIn(dirname(file))(['ls-files', '--', basename(file)]).then(Boolean, () => false);
    answers.set(file, { index, isTracked });
    return isTracked;
  };
}
