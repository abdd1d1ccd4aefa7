import { closeSync, fstatSync, ftruncateSync, openSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';

/**
 * The command that runs `script` with a tmpfs on each folder, mounted with those options. Only the script and its
 * children see them. It gets `args` as "$@".
 */
export function onSmallDisks(disks: Record<string, string>, script: string, ...args: string[]) {
  const mounts = Object.entries(disks).map(([folder, options]) => `mount -t tmpfs -o ${options} small '${folder}'`);
  return ['unshare', '-Urm', 'sh', '-c', `${mounts.join(' && ')} && cd "$PWD" && { ${script}\n}`, 'sh', ...args];
}

/** Fills the disk that `folder` is on, but for `freeBytes`. Returns the function that empties it again. */
export function fillDisk(folder: string, freeBytes: number) {
  const file = join(folder, 'filler');
  const descriptor = openSync(file, 'w');
  try {
    for (const block = Buffer.alloc(256 * 1024); ;) writeSync(descriptor, block);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
  }
  ftruncateSync(descriptor, fstatSync(descriptor).size - freeBytes);
  closeSync(descriptor);
  return () => rmSync(file);
}
