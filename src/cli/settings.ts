import { homedir } from 'node:os';
import { join } from 'node:path';
import { contributes } from '../../package.json';
import { describeFailure, Failure } from '../base/failure';
import { objectSchema, parseObject } from '../base/jsonc';
import { checkSetting, type Setting, type Settings } from '../base/settings';
import { readUserFile } from './user-files';

const PREFIX = 'throughline.';

const declared: Partial<Record<string, { default: unknown }>> = Object.fromEntries(
  [contributes.configuration].flat().flatMap(({ properties }) => Object.entries(properties)),
);
const names = Object.keys(declared);

type OnMistake = (error: unknown) => undefined;
const rethrow: OnMistake = (error) => {
  throw error;
};

/**
 * The editor's settings, with the editor's defaults, from a file of the user's own. A repository is not trusted with
 * them, so all that counts of its .vscode/settings.json is which further files it calls secret. If `onMistake`
 * returns, the wrong setting or the unreadable file is passed over.
 */
export async function readSettings(folder: string, onMistake = rethrow): Promise<Setting> {
  const userPath = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'throughline', 'settings.json');
  const repositoryPath = join(folder, '.vscode', 'settings.json');
  const [userText, repositoryText] = await Promise.all(
    [userPath, repositoryPath].map((path) => readUserFile(path).catch(onMistake)),
  );
  const user = await settingsIn(userPath, userText, () => true, onMistake);
  const mayMatter = /throughline|secret.?files/i.test(repositoryText ?? '');
  const isSecretFiles = (name: string | undefined): boolean => name === `${PREFIX}secretFiles`;
  const repository = await settingsIn(repositoryPath, mayMatter ? repositoryText : undefined, isSecretFiles, onMistake);

  const secretFiles = [user, repository].flatMap((values) => valueIn(values, 'secretFiles'));
  user.set(`${PREFIX}secretFiles`, secretFiles);
  return (key) => valueIn(user, key);
}

function valueIn<Key extends keyof Settings>(values: Map<string, unknown>, key: Key): Settings[Key] {
  const name = PREFIX + key;
  return checkSetting(key, values.has(name) ? values.get(name) : declared[name]?.default);
}

/** The settings that `count`, by full name. A mistake in one is an error at once, since it may be a cap or a guard. */
async function settingsIn(
  path: string,
  text: string | undefined,
  counts: (name: string | undefined) => boolean,
  onMistake: OnMistake,
): Promise<Map<string, unknown>> {
  const values = new Map<string, unknown>();
  const fault = (message: string): undefined => onMistake(new Failure('refused', `${path}: ${message}`));
  const object = text ? await parseObject(path, text).catch(onMistake) : undefined;
  for (const [name, value] of dotted(object ?? {}, '')) {
    if (!names.includes(name)) {
      const { isMeantForUs, likelyName } = await import('./setting-names');
      if (!isMeantForUs(name, names)) continue;
      const meant = likelyName(name, names);
      if (counts(meant)) fault(`There is no setting ${name}. ${meant ? `Did you mean ${meant}?` : 'Remove it.'}`);
    } else if (counts(name)) {
      if (values.has(name)) fault(`The setting ${name} is given twice. Keep one.`);
      try {
        values.set(name, checkSetting(name.slice(PREFIX.length) as keyof Settings, value));
      } catch (error) {
        fault(describeFailure(error).message);
      }
    }
  }
  return values;
}

/** Reads `{"throughline": {"limits": {"usd": 2}}}` as `throughline.limits.usd`. A setting's own value stays whole. */
function dotted(object: Record<string, unknown>, prefix: string): [string, unknown][] {
  return Object.entries(object).flatMap(([key, value]): [string, unknown][] => {
    const name = prefix + key;
    const isGroup = names.some((known) => known.startsWith(`${name}.`) || known.startsWith(`${PREFIX}${name}.`));
    const inner = isGroup ? objectSchema.safeParse(value).data : undefined;
    return inner ? dotted(inner, `${name}.`) : [[name, value]];
  });
}
