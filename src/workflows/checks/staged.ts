import { readStaged } from '../../core/changes/overlay';
import type { StagingArea } from '../../core/changes/staging-area';
import { CHECKS_FOLDER, type SavedCheck } from '../../core/check';
import { describeFailure } from '../../core/failure';

const CHECK_FILE = new RegExp(`^(.*)/\\${CHECKS_FOLDER}/([^/.][^/]*)\\.ya?ml$`, 'i');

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
      else checks.set(file, { ...saved, check: (await import('../../core/check-format')).parseCheck(text) });
    } catch (error) {
      checks.set(file, { ...saved, problem: describeFailure(error).message });
    }
  }
  return [...checks.values()];
}
