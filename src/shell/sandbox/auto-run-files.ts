import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Repository } from '../../base/git-directory';
import { readText } from '../../base/storage/read-text';

/** An escape could spell the key too. */
const hasAutomaticTask = (folder: string): boolean => /runOn|\\u/.test(readText(join(folder, 'tasks.json')));
const isPresent = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

/**
 * Only what exists can be made read-only, and a placeholder would break `git clean` and project generators. So what
 * the editor or git would obey unasked is looked for afterwards. The function that this returns renames it, and says so.
 */
export function watchForAutoRunFiles(roots: readonly string[], repositories: readonly Repository[]): () => string {
  const watched = [
    ...roots.map((root) => ({ path: join(root, '.vscode'), isObeyed: hasAutomaticTask, by: 'the editor' })),
    // It makes git take its configuration and hooks from another folder.
    ...repositories.map(({ commonDir }) => ({ path: join(commonDir, 'commondir'), isObeyed: isPresent, by: 'git' })),
  ].filter(({ path }) => !existsSync(path));

  return () => {
    let notes = '';
    for (const { path, isObeyed, by } of watched) {
      if (!isObeyed(path)) continue;
      const aside = `${path}-blocked-${randomUUID().slice(0, 8)}`;
      renameSync(path, aside);
      notes += `\n[The sandbox renamed the new ${basename(path)} to ${basename(aside)}: ${by} could run programs from it unasked.]\n`;
    }
    return notes;
  };
}
