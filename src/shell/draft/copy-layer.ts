import { execFile } from 'node:child_process';
import { dirname, join, posix } from 'node:path';
import { promisify } from 'node:util';
import { statsOf } from '../../base/storage/signature';
import { removeFolder } from '../session/session-folder';
import { type Layer, walk } from './layer';
import { openTree } from './tree';

// Both clone the files where the file system can, which takes no room.
const COPY_OPTIONS =
  process.platform === 'darwin' ? ['-c', '-R', '-p'] : ['-R', '-P', '--preserve=mode,timestamps', '--reflink=auto'];

/** A layer that is a copy. It starts empty, and `revert` fills it. `onCopied` gets each name that was copied. */
export function copyLayer(top: string, path: string, onCopied: (name: string) => void): Layer {
  const tree = openTree(path);
  return {
    source: path,
    path,
    written: path,
    showsThrough: false,
    candidates: (ignores) => walk(path, ignores),
    refresh: () => Promise.resolve(),
    async revert(names) {
      for (const name of names) {
        tree.makeFolder(posix.dirname(name));
        await removeFolder(join(path, name));
        if (!statsOf(join(top, name))) continue;
        await copyInto(join(top, name), dirname(join(path, name)));
        onCopied(name);
      }
    },
  };
}

/** Leaves out a file that the user cannot read or has just removed, which their own commands would not see either. */
export async function copyInto(source: string, into: string): Promise<void> {
  try {
    await promisify(execFile)('cp', [...COPY_OPTIONS, source, into], { env: { PATH: process.env.PATH, LC_ALL: 'C' } });
  } catch (error) {
    const lines = String((error as { stderr?: string }).stderr).split('\n');
    const fault = lines.find((line) => line && !/Permission denied|No such file|is a socket/.test(line));
    if (fault) throw new Error(`${source} could not be copied: ${fault}`, { cause: error });
  }
}
