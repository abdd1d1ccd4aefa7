import { describeFailure } from '../../base/failure';
import { readStaged } from '../../workspace/changes/overlay';
import type { StagingArea } from '../../workspace/changes/staging-area';
import { CHECKS_FOLDER, type SavedCheck } from './check';

const SLASH = String.raw`[\\/]`;
const FOLDER = CHECKS_FOLDER.replace('.', '\\.').replace('/', SLASH);
const CHECK_FILE = new RegExp(String.raw`^(.*)${SLASH}${FOLDER}${SLASH}([^\\/.][^\\/]*)\.ya?ml$`, 'i');

/** The checks as the draft has them: those on the disk, with the staged and unsaved ones over them. */
export async function withStagedChecks(onDisk: SavedCheck[], area: StagingArea): Promise<SavedCheck[]> {
  const checks = new Map(onDisk.map((saved) => [saved.file, saved]));
  const staged = area.changes().flatMap(({ file, movedTo }) => [file, movedTo ?? file]);
  for (const file of new Set([...staged, ...area.workspace.unsavedFiles()])) {
    const [, root, name] = CHECK_FILE.exec(file) ?? [];
    if (root === undefined || name === undefined) continue;
    const saved = { name: name.normalize(), file, root };
    try {
      const text = await readStaged(area, file);
      if (text === undefined) checks.delete(file);
      else checks.set(file, { ...saved, check: (await import('./check-format')).parseCheck(text) });
    } catch (error) {
      checks.set(file, { ...saved, problem: describeFailure(error).message });
    }
  }
  return [...checks.values()];
}
