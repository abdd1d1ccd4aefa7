import { join } from 'node:path';
import { textIn } from '../../base/file-state';
import { statsOf } from '../../base/storage/signature';
import { entriesIn, openTree } from './tree';

/** Rewrites the absolute paths in a copied virtual environment, so that they lead to the copy. */
export function relocateVirtualEnvironment(copy: string, name: string, top: string): void {
  if (!statsOf(join(copy, name, 'pyvenv.cfg'))) return;
  const tree = openTree(copy);
  const namesIn = (folder: string): string[] => entriesIn(join(copy, folder)).map((it) => `${folder}/${it.name}`);
  const packages = namesIn(`${name}/lib`).flatMap((python) => namesIn(`${python}/site-packages`));
  for (const file of [
    ...namesIn(`${name}/bin`),
    ...packages.filter((it) => /\.(pth|egg-link)$|__editable__/.test(it)),
  ]) {
    const state = tree.read(file);
    if (typeof state !== 'object') continue;
    const text = textIn(state);
    if (text?.includes(top)) tree.write(file, { ...state, bytes: Buffer.from(text.replaceAll(top, () => copy)) });
  }
}
