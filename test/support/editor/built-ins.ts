import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../temp';
import type { EditorProgram } from './provision';

// The editor has about ninety, reads them all on each load, and starts TypeScript's servers for any script it shows.
const needed = [
  'git',
  'git-base',
  'javascript',
  'json',
  'json-language-features',
  'log',
  'markdown-basics',
  'python',
  'theme-defaults',
  'theme-seti',
  'typescript-basics',
  'xml',
  'yaml',
];

/** The arguments that leave out every other built-in extension. */
export function neededBuiltIns({ builtIns }: EditorProgram) {
  if (!builtIns) return [];
  const folder = tempFolder();
  for (const name of needed) symlinkSync(join(builtIns, name), join(folder, name));
  return [`--builtin-extensions-dir=${folder}`];
}
