import { closeSync, constants, ftruncateSync, lstatSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { describeFailure, Failure, writeFailure } from '../failure';
import { noteLeftover } from './leftovers';

const IN_PLACE = constants.O_WRONLY | constants.O_NOFOLLOW;

/**
 * Writes into the file itself, since a new one would part it from its other names. That cannot be done in one step, so
 * the old bytes are saved first. They are put back after a failure, or at the next start after a crash.
 */
export async function overwrite(file: string, after: Buffer, mode: number | undefined): Promise<void> {
  const before = await readFile(file);
  const encoded = { before: before.toString('base64'), after: after.toString('base64') };
  const withdrawNote = noteLeftover({ kind: 'overwrite', path: file, ...encoded });
  try {
    await writeInPlace(file, after, mode);
  } catch (error) {
    const failure = writeFailure(file, error);
    try {
      restore(file, before);
    } catch {
      const advice = 'It is half written. Its old contents are kept, and Throughline puts them back at its next start.';
      throw new Failure('unexpected', `${describeFailure(failure).message} ${advice}`);
    }
    withdrawNote();
    throw failure;
  }
  withdrawNote();
}

async function writeInPlace(file: string, bytes: Buffer, mode: number | undefined): Promise<void> {
  const handle = await open(file, IN_PLACE);
  try {
    await handle.writeFile(bytes);
    await handle.truncate(bytes.length);
    if (mode !== undefined && mode !== ((await handle.stat()).mode & 0o7777)) await handle.chmod(mode);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Puts `before` back if the file is part way to `after`. One that is whole, or has been edited since, is left. */
export function restoreIfTorn(file: string, before: Buffer, after: Buffer): void {
  const isFile = lstatSync(file, { throwIfNoEntry: false })?.isFile();
  if (isFile && isMixture(readFileSync(file), before, after)) restore(file, before);
}

function restore(file: string, before: Buffer): void {
  const now = readFileSync(file);
  if (now.equals(before)) return;
  const descriptor = openSync(file, IN_PLACE);
  try {
    // Cutting first frees the room that the write took.
    if (now.length > before.length) ftruncateSync(descriptor, before.length);
    writeFileSync(descriptor, before, { flush: true });
  } finally {
    closeSync(descriptor);
  }
}

function isMixture(now: Buffer, before: Buffer, after: Buffer): boolean {
  if (now.equals(before) || now.equals(after) || now.length < before.length) return false;
  return now.every((byte, index) => byte === before[index] || byte === after[index]);
}
