import { accessSync, constants, lstatSync, readFileSync, realpathSync, type Stats } from 'node:fs';
import { access, lstat, readFile, realpath } from 'node:fs/promises';
import { writeUsersFile } from '../../base/storage/whole-files';

/** The calls to the disk that every read and edit makes. */
export interface DiskCalls {
  realpath(path: string): Promise<string>;
  lstat(path: string): Promise<Stats>;
  readFile(path: string): Promise<Uint8Array>;
  /** Rejects for a read-only file. */
  checkWritable(path: string): Promise<void>;
  /** A crash or a full disk leaves the old file or the new one, with its mode, owner and other names. */
  replaceFile(path: string, bytes: Uint8Array): Promise<void>;
}

export const backgroundCalls: DiskCalls = {
  realpath,
  lstat,
  readFile,
  checkWritable: (path) => access(path, constants.W_OK),
  replaceFile: writeUsersFile,
};

const settle = <T>(call: () => T): Promise<T> => new Promise((resolve) => resolve(call()));

/** Handing a call to another thread takes longer than the call. Never in the editor, where a slow disk would freeze every extension. */
export const blockingCalls: DiskCalls = {
  realpath: (path) => settle(() => realpathSync.native(path)),
  lstat: (path) => settle(() => lstatSync(path)),
  readFile: (path) => settle(() => readFileSync(path)),
  checkWritable: (path) => settle(() => accessSync(path, constants.W_OK)),
  replaceFile: writeUsersFile,
};
