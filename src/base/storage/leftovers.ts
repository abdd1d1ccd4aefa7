import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, readlinkSync, statSync, unlinkSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, isAbsolute, join } from 'node:path';
import * as z from 'zod';
import { hasEnded } from '../processes';
import { dataFolder, makeFolder, PRIVATE_FILE, PRIVATE_FOLDER, shortKey, writing } from './files';
import { parseStored } from './stored-json';

// A process that is killed cannot clean up. So it first notes what it would leave behind, and the next start reads the
// notes and need not search the user's folders.

const temporaryPath = z.string().refine((path) => isAbsolute(path) && /^\.?throughline-/.test(basename(path)));

const leftoverSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('file'), path: temporaryPath }),
  z.object({ kind: z.literal('folder'), path: temporaryPath }),
  // A file that is being overwritten in place, with its bytes in base64.
  z.object({ kind: z.literal('overwrite'), path: z.string(), before: z.string(), after: z.string() }),
]);
export type Leftover = z.infer<typeof leftoverSchema>;

const noteSchema = z.object({ version: z.literal(1), leftover: leftoverSchema });

/** No write takes this long. It settles what a process id cannot: one that was used again, or is of another container. */
const LONGEST_WRITE_MS = 60_000;

const notesFolder = (): string => join(dataFolder(), 'unfinished');

const PID_NAMESPACE = '/proc/self/ns/pid';
/** Names the place in which this process's id means something. */
const MACHINE = shortKey(hostname() + (existsSync(PID_NAMESPACE) ? readlinkSync(PID_NAMESPACE) : ''));

/** Throws if the note cannot be saved. Returns the function that withdraws it. */
export function noteLeftover(leftover: Leftover): () => void {
  const note = join(notesFolder(), `${MACHINE}-${process.pid}-${randomBytes(6).toString('hex')}.json`);
  const withdraw = (): void => removeIfPossible(note);
  makeFolder(notesFolder(), PRIVATE_FOLDER);
  try {
    const options = { mode: PRIVATE_FILE, flush: leftover.kind === 'overwrite' };
    writing(note, () => writeFileSync(note, JSON.stringify({ version: 1, leftover }), options));
  } catch (error) {
    withdraw();
    throw error;
  }
  return withdraw;
}

/** Has the next start remove the path, unless the result is called first. No work is refused for want of this note. */
export function noteTemporary(kind: 'file' | 'folder', path: string): () => void {
  try {
    return noteLeftover({ kind, path });
  } catch {
    return () => undefined;
  }
}

/** For cleaning up after a fault, which a second one must not hide. */
export function removeIfPossible(file: string): void {
  try {
    unlinkSync(file);
  } catch {
    // It is gone already, or stays and does no harm.
  }
}

/** Calls `clear` for all that ended processes left, before it first waits. What fails is left for the next start. */
export async function forEachAbandoned(clear: (leftover: Leftover) => Promise<void> | void): Promise<void> {
  const names = existsSync(notesFolder()) ? readdirSync(notesFolder()) : [];
  await Promise.allSettled(
    names.map(async (name) => {
      const [, machine, pid] = /^(\w+)-(\d+)-\w+\.json$/.exec(name) ?? [];
      if (!pid) return;
      const note = join(notesFolder(), name);
      const isOwnerGone = machine === MACHINE && hasEnded(Number(pid));
      if (!isOwnerGone && Date.now() - statSync(note).mtimeMs < LONGEST_WRITE_MS) return;

      const stored = parseStored(readFileSync(note, 'utf8'), noteSchema);
      if (stored.state === 'newer') return;
      // A note that is cut short was still being written, so nothing else had been.
      if (stored.state === 'known') {
        const { leftover } = stored.value;
        if (leftover.kind === 'folder' && !isOwnerGone && existsSync(leftover.path)) return;
        await clear(leftover);
      }
      removeIfPossible(note);
    }),
  );
}
