import { readFileSync, type Stats } from 'node:fs';
import { rm, rmdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Failure } from '../../base/failure';
import { MAX_FILE_BYTES } from '../../base/limits';
import { hasCode, isWritable, unlessMissing } from '../../base/storage/files';
import { createUsersFile, moveFile, writeUsersFile } from '../../base/storage/whole-files';
import type { FileFormat, SavedFile, Workspace } from '../workspace';
import { encodeAs, encodeExactly, type Encodings, hasBom, undecodable } from './encodings';
import type { Guard } from './guard';
import { spellingOf } from './spelling';

/** The editor's unsaved buffers, by real path. */
export interface Buffers {
  unsaved(): Map<string, string>;
  /** Changes an unsaved buffer and leaves it unsaved. False if it no longer holds `before`. */
  edit(file: string, before: string, after: string): Promise<boolean>;
  /** A file was moved to `target`, or deleted. Saving a tab that still shows it would bring it back. */
  follow?(file: string, target?: string): Promise<void>;
}

type TextFiles = Pick<
  Workspace,
  'read' | 'checkExact' | 'encode' | 'decode' | 'write' | 'move' | 'missingFolders' | 'removeIfEmpty'
>;

const refuse = (message: string): Failure => new Failure('refused', message);
const binary = (name: string): Failure =>
  refuse(`${name} is a binary file, which these tools can only move. Ask the user about it.`);
const tooLarge = (name: string): Failure =>
  refuse(`${name} is past the limit of 10 MB for a file. Ask the user about it.`);

/** The one writer of the agent's edits. */
export function createTextFiles(guard: Guard, encodings: Encodings, buffers: Buffers): TextFiles {
  /** A link may have taken the place of the file or a folder since the path was first checked. */
  function recheck(file: string): { name: string; stats: Stats | undefined } {
    const { place, stats } = guard.resolve(file);
    if (place.file !== file) throw refuse(`${place.givenName} has become a link, so it was left alone.`);
    return { name: place.name, stats };
  }

  async function readSaved(file: string): Promise<SavedFile | undefined> {
    const { name, stats } = recheck(file);
    if (!stats) return undefined;
    if (!stats.isFile()) throw refuse(`${name} is not a regular file.`);
    if (stats.size > MAX_FILE_BYTES) throw tooLarge(name);

    const bytes = readFileSync(file);
    const { text, encoding } = await decode(file, bytes).catch((cause: unknown) => {
      // The editor declines to decode what it takes for binary.
      throw Object.assign(binary(name), { cause });
    });
    if (text.includes('\0')) throw binary(name);
    return { bytes, text, format: { encoding, bom: hasBom(bytes), mode: stats.mode & 0o7777 } };
  }

  async function decode(file: string, bytes: Uint8Array): Promise<{ text: string; encoding: string }> {
    const encoding = await encodings.of(file, bytes);
    return { text: await encodings.decode(bytes, encoding), encoding };
  }

  async function newFormat(file: string): Promise<FileFormat> {
    const encoding = await encodings.of(file, undefined);
    return { encoding, bom: /bom|utf16/.test(encoding) };
  }

  /** The bytes that `text` would be saved as. Refuses when saving would lose anything, old or new. */
  async function encodeOver(
    file: string,
    saved: SavedFile | undefined,
    text: string | undefined,
    format?: FileFormat,
  ): Promise<Uint8Array> {
    const name = guard.nameOf(file);
    if (saved) {
      const again = await encodeAs(saved.text, saved.format, encodings);
      if (Buffer.compare(again, saved.bytes) !== 0) throw undecodable(name, saved.text, saved.format);
      if (!isWritable(file)) throw refuse(`${name} is read-only. Tell the user.`);
    }
    if (text?.includes('\0')) throw refuse('A text file cannot hold a NUL character. Write it as an escape.');
    const bytes = await encodeExactly(name, text ?? '', saved?.format ?? format ?? (await newFormat(file)), encodings);
    if (bytes.length > MAX_FILE_BYTES) throw tooLarge(name);
    return bytes;
  }

  function requireSaved(file: string): void {
    if (buffers.unsaved().has(file))
      throw refuse(`${guard.nameOf(file)} has unsaved changes. Save or revert it first.`);
  }

  return {
    async read(file) {
      const saved = await readSaved(file);
      const text = buffers.unsaved().get(file) ?? saved?.text;
      return text === undefined ? undefined : { text, format: saved?.format ?? (await newFormat(file)), saved };
    },

    async checkExact(file, now, text) {
      await encodeOver(file, now?.saved, text);
    },

    encode: async (file, text, format) => encodeAs(text, format ?? (await newFormat(file)), encodings),

    async decode(bytes, format) {
      const text = await encodings.decode(bytes, format.encoding).catch(() => undefined);
      if (text === undefined || text.includes('\0')) return undefined;
      return Buffer.compare(await encodeAs(text, format, encodings), bytes) === 0 ? text : undefined;
    },

    async write(file, before, after, { format, onReady } = {}) {
      const saved = await readSaved(file);
      const bytes = await encodeOver(file, saved, after, format);
      const changed = (): Failure =>
        new Failure('conflict', `${guard.nameOf(file)} changed just now, so nothing was written. Try again.`);

      if (after === undefined) requireSaved(file);
      const unsaved = buffers.unsaved().get(file);
      if ((unsaved ?? saved?.text) !== before) throw changed();
      if (saved && after !== undefined && unsaved === undefined) return writeUsersFile(file, bytes, undefined, onReady);
      onReady?.();
      if (after === undefined) {
        await rm(file);
        await buffers.follow?.(file);
      } else if (unsaved !== undefined) {
        if (!(await buffers.edit(file, unsaved, after))) throw changed();
      } else {
        await createUsersFile(file, bytes, format?.mode);
      }
    },

    async move(file, target) {
      recheck(file);
      requireSaved(file);
      if (spellingOf(file, target) !== file && recheck(target).stats)
        throw new Failure('conflict', `${guard.nameOf(target)} already exists, so nothing was moved.`);
      await moveFile(file, target);
      await buffers.follow?.(file, target);
    },

    async missingFolders(file) {
      const folders: string[] = [];
      for (let folder = dirname(file); !(await unlessMissing(stat(folder))); folder = dirname(folder))
        folders.push(folder);
      return folders;
    },

    async removeIfEmpty(folder) {
      try {
        recheck(folder);
        await rmdir(folder);
      } catch (error) {
        if (!hasCode(error, 'ENOTEMPTY', 'ENOENT')) throw error;
      }
    },
  };
}
