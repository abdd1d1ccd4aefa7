import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve, sep } from 'node:path';
import type { SecretValue } from '../base/redaction/redaction';
import { isCredentialName } from '../base/redaction/values';
import { readText } from '../base/storage/read-text';
import { badlySetUp, parseServerConfig, type Program, type ServerConfig } from './config';
import type { Entry, Input } from './entries';

const VARIABLE = /\$\{(?:(env|input|command|config):(?!-))?([^{}]+?)(?::-([^{}]*))?\}/g;
const FILLED_FIELDS = ['command', 'args', 'env', 'cwd', 'envFile', 'url', 'headers', 'oauth'];
const OWN_KEYS = /^(ANTHROPIC_|LINEAR_(API_KEY|CLIENT_SECRET|WEBHOOK_SECRET)$)/i;

interface Use {
  whole: string;
  kind: 'env' | 'input' | 'path' | 'editor';
  name: string;
  otherwise?: string;
}

const pathsFor = ({ folder }: Entry): Record<string, string | undefined> => ({
  workspaceFolder: folder,
  workspaceRoot: folder,
  CLAUDE_PROJECT_DIR: folder,
  workspaceFolderBasename: folder && basename(folder),
  userHome: homedir(),
  pathSeparator: sep,
  '/': sep,
});

function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((it) => mapTexts(it, change));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, it]) => [name, mapTexts(it, change)]));
}

/** The entry with each variable replaced, in one pass, so that no value is taken for another variable. */
function replaceUses(entry: Entry, valueOf: (use: Use) => string): unknown {
  function replace(whole: string, prefix: string | undefined, name: string, otherwise?: string): string {
    if (prefix)
      return valueOf({ whole, name, otherwise, kind: prefix === 'env' || prefix === 'input' ? prefix : 'editor' });
    if (Object.hasOwn(pathsFor(entry), name)) return valueOf({ whole, name, otherwise, kind: 'path' });
    return entry.takesBareVariables && /^\w+$/.test(name) ? valueOf({ whole, name, otherwise, kind: 'env' }) : whole;
  }
  const fields = Object.entries(entry.written ?? {}).filter(([name]) => FILLED_FIELDS.includes(name));
  return {
    ...Object(entry.written),
    ...Object(mapTexts(Object.fromEntries(fields), (text) => text.replace(VARIABLE, replace))),
  };
}

function usesIn(entry: Entry): Use[] {
  const uses = new Map<string, Use>();
  replaceUses(entry, (use) => (uses.set(use.whole, use), ''));
  return [...uses.values()];
}

/** The user's environment variables that the server would be given. */
export const variablesOf = (entry: Entry): string[] => [
  ...new Set(usesIn(entry).flatMap(({ kind, name }) => (kind === 'env' ? name : []))),
];

/** Ready to connect to, with the values that must stay out of its results. */
export async function fillIn(
  entry: Entry,
  env: NodeJS.ProcessEnv,
  ask: (input: Input) => Promise<string>,
): Promise<{ config: ServerConfig; secrets: SecretValue[] }> {
  const secrets: SecretValue[] = [];
  const refuse = (mistake: string): never => {
    throw badlySetUp(entry.name, mistake);
  };

  async function valueOf({ whole, kind, name, otherwise }: Use): Promise<string> {
    if (kind === 'path') return pathsFor(entry)[name] ?? refuse(`${whole} needs an open, trusted folder`);
    const input = entry.inputs.find(({ id }) => id === name) ?? { id: name, password: true };
    if (kind === 'editor' || (kind === 'input' && input.type === 'command'))
      refuse(`${whole} is one that only VS Code fills in, so write its value`);
    if (kind === 'env' && entry.file && OWN_KEYS.test(name))
      refuse(`${name} is Throughline’s own, and goes only to a server in your own settings`);
    const given = kind === 'input' ? await ask(input) : env[name];
    if (given && (isCredentialName(name) || (kind === 'input' && input.password))) secrets.push({ name, value: given });
    return (given === '' ? otherwise : undefined) ?? given ?? otherwise ?? refuse(`the variable ${name} is not set`);
  }

  const values = new Map<string, string>();
  for (const use of usesIn(entry)) values.set(use.whole, await valueOf(use));
  const config = parseServerConfig(
    entry.name,
    replaceUses(entry, ({ whole }) => values.get(whole) ?? whole),
  );
  return { config: 'url' in config ? config : await located(config, entry), secrets };
}

/** A repository's program runs in its folder. The user's own runs at home, where no repository can put one first. */
async function located({ envFile, ...program }: Program, { name, file, folder }: Entry): Promise<Program> {
  const base = (file && folder) ?? homedir();
  const cwd = resolve(base, program.cwd ?? '');
  if (!existsSync(cwd)) throw badlySetUp(name, `its cwd, ${cwd}, does not exist`);
  if (envFile === undefined) return { ...program, cwd };
  const path = resolve(base, envFile);
  if (!existsSync(path)) throw badlySetUp(name, `its envFile, ${path}, does not exist`);
  return { ...program, cwd, env: { ...(await import('dotenv')).default.parse(readText(path)), ...program.env } };
}
