import { join, relative, sep } from 'node:path';
import { repositoryOf } from '../base/git-directory';
import { readText } from '../base/storage/read-text';
import { machineOf } from '../proof/commands/find';
import { type ProjectCommands, projectCommands, storedCommandChoice } from '../proof/project-commands';
import type { Tree } from '../proof/tree';
import type { App } from './app';

/** The set-up and check commands of a folder as it is now, committed or not. `files` are by their paths from it. */
export async function commandsIn({ store, credentials }: App, root: string, files: string[]): Promise<ProjectCommands> {
  const listed = new Set(files);
  const below = relative(repositoryOf(root)?.top ?? root, root)
    .split(sep)
    .filter(Boolean);
  const tree: Tree = {
    files,
    parents: below.map((_, index) => '../'.repeat(index + 1)),
    read(path) {
      if (listed.has(path)) return Promise.resolve(readText(join(root, path)));
      return Promise.resolve((path.startsWith('../') && readText(join(root, path))) || undefined);
    },
  };
  return projectCommands(await storedCommandChoice(store, root).read(), tree, machineOf(root, credentials.env()));
}
