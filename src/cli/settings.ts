import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { contributes } from '../../package.json';
import { describeFailure, Failure } from '../core/failure';
import { checkSetting, type Settings } from '../core/settings';
import { readUserFile } from './user-files';

export type Setting = <Key extends keyof Settings>(key: Key) => Settings[Key];

interface Source {
  path: string;
  values: Record<string, unknown>;
}

const declared: Partial<Record<string, { default: unknown }>> = Object.fromEntries(
  [contributes.configuration].flat().flatMap(({ properties }) => Object.entries(properties)),
);

/**
 * The editor's settings, with the editor's defaults, from a file of the user's own. A repository is not trusted with
 * them, so all that counts of its .vscode/settings.json is which further files it calls secret.
 */
export async function readSettings(folder: string): Promise<Setting> {
  const [user, repository] = await Promise.all([
    readSource(join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'throughline', 'settings.json')),
    readSource(join(folder, '.vscode', 'settings.json')),
  ]);
  const secretFiles = [user, repository].flatMap((source) => valueIn(source, 'secretFiles'));
  const merged = { ...user, values: { ...user.values, 'throughline.secretFiles': secretFiles } };
  return (key) => valueIn(merged, key);
}

function valueIn<Key extends keyof Settings>({ path, values }: Source, key: Key): Settings[Key] {
  const name = `throughline.${key}`;
  try {
    return checkSetting(key, values[name] ?? declared[name]?.default);
  } catch (error) {
    throw new Failure('refused', `${path}: ${describeFailure(error).message}`);
  }
}

async function readSource(path: string): Promise<Source> {
  const text = await readUserFile(path);
  if (!text?.includes('throughline.')) return { path, values: {} };
  // The package's main file is UMD, which cannot be bundled.
  const { parse, printParseErrorCode } = await import('jsonc-parser/lib/esm/main.js');
  const errors: NonNullable<Parameters<typeof parse>[1]> = [];
  const parsed: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const { data: values } = z.record(z.string(), z.unknown()).default({}).safeParse(parsed);
  const [error] = errors;
  if (values && !error) return { path, values };
  const line = text.slice(0, error?.offset ?? 0).split('\n').length;
  const cause = error
    ? printParseErrorCode(error.error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase()
    : 'object expected';
  throw new Failure('refused', `${path} is not valid JSON: ${cause} on line ${line}.`);
}
