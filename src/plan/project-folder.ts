import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { lstat, readFile, realpath, stat } from 'node:fs/promises';
import { basename, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import * as z from 'zod';
import { describeFailure, Failure } from '../base/failure';
import { unlessMissing } from '../base/storage/files';
import { namesOfFolder } from '../base/storage/folder-names';
import { createUsersFile, writeUsersFile } from '../base/storage/whole-files';
import { oneLine } from '../base/text';
import {
  checkSpecSize,
  PROJECT_FILE,
  PROJECT_FILE_VERSION,
  type ProjectFile,
  projectFileSchema,
  type ProjectFolder,
  type SpecSource,
} from './project-file';

const newerSchema = z.object({ throughline: z.object({ version: z.number().gt(PROJECT_FILE_VERSION) }) });

export async function readSpec(path: string): Promise<SpecSource> {
  const file = resolve(path);
  const name = basename(file);
  const stats = await unlessMissing(stat(file));
  if (!stats) throw new Failure('not_found', `There is no spec at ${path}.`);
  if (stats.isDirectory()) throw new Failure('refused', `${name} is a folder. Name the file that holds the spec.`);
  checkSpecSize(name, stats.size);
  return { name, file, text: await readText(file) };
}

async function readText(file: string): Promise<string> {
  try {
    return legacyHookDecode(await readFile(file));
  } catch (error) {
    throw new Failure('refused', `${basename(file)} cannot be read (${describeFailure(error).message}).`);
  }
}

function damaged(cause: string): Failure {
  const advice = 'Repair it or restore it from git: it is what ties this folder to its Linear project.';
  return new Failure('refused', `${PROJECT_FILE} is damaged: ${cause}. ${advice}`);
}

export function openProjectFolder(folder: string): ProjectFolder {
  const root = resolve(folder);
  const file = join(root, PROJECT_FILE);

  async function load(): Promise<{ written: object; checked: ProjectFile } | undefined> {
    const entry = await unlessMissing(lstat(file));
    if (!entry) return undefined;
    // A cloned repository could point a link at any file of the user's, which saving would then rewrite.
    if (!entry.isFile()) throw damaged('it is a link or a folder, not a file');
    const text = await readText(file);
    if (!text.trim()) throw damaged('it is empty');
    if (text.includes('\ufffd')) throw damaged('it is not saved as UTF-8');
    let written: unknown;
    try {
      written = JSON.parse(text);
    } catch (error) {
      throw damaged(`it is not valid JSON (${oneLine(describeFailure(error).message)})`);
    }
    if (newerSchema.safeParse(written).success) {
      throw new Failure('refused', `${PROJECT_FILE} was written by a newer Throughline. Update to use it.`);
    }
    const { data, error } = projectFileSchema.safeParse(written);
    if (data) return { written: written as object, checked: data };
    const field = error.issues[0]?.path.join('.');
    throw damaged(field ? `its ${field} is missing or has the wrong type` : 'it does not hold a JSON object');
  }

  const [path, ...otherPaths] = namesOfFolder(root);
  return {
    path,
    otherPaths,
    name: basename(root),
    read: async () => (await load())?.checked,
    async save(fields) {
      await writeUsersFile(file, `${JSON.stringify({ ...(await load())?.written, ...fields }, null, 2)}\n`);
    },
    async keepSpec(spec, isOutdated) {
      const [realRoot, realSpec] = await Promise.all(
        [root, spec.file].map(async (path) => path && unlessMissing(realpath(path))),
      );
      const parts = realRoot && realSpec ? relative(realRoot, realSpec).split(sep) : ['..'];
      if (parts[0] !== '..' && !isAbsolute(parts.join(sep))) return { path: parts.join('/'), isWritten: false };

      const { name, ext } = parse(spec.name);
      for (let number = 1; ; number++) {
        const copy = number === 1 ? name + ext : `${name}-${number}${ext}`;
        const there = await unlessMissing(lstat(join(root, copy)));
        const held = there?.isFile() ? await readText(join(root, copy)) : undefined;
        if (held === spec.text) return { path: copy, isWritten: false };
        if (there && (held === undefined || !isOutdated(copy, held))) continue;
        await (there ? writeUsersFile : createUsersFile)(join(root, copy), spec.text);
        return { path: copy, isWritten: true };
      }
    },
  };
}
