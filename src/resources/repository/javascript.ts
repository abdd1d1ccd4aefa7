import { parseAllDocuments } from 'yaml';
import * as z from 'zod';
import { parseJson } from '../../base/json';
import type { Dependency, Lockfile } from './dependency';

const byName = <T extends z.ZodType>(value: T): z.ZodDefault<z.ZodRecord<z.ZodString, T>> =>
  z.record(z.string(), value).default({});

const manifestSchema = z.object({ dependencies: byName(z.string()), devDependencies: byName(z.string()) });
const lockedSchema = z.object({ version: z.string().optional() });
const npmSchema = z.object({ packages: byName(lockedSchema), dependencies: byName(lockedSchema) });

const pnpmVersions = byName(z.union([z.string(), z.object({ version: z.string() }).transform((it) => it.version)]));
const importerSchema = z.object({ dependencies: pnpmVersions, devDependencies: pnpmVersions });
const pnpmSchema = importerSchema.extend({ importers: byName(importerSchema), packages: byName(z.unknown()) });

type Manifest = z.infer<typeof manifestSchema>;

export async function readJavaScript({ name, text, manifests }: Lockfile): Promise<Dependency[]> {
  if (name === 'pnpm-lock.yaml') return readPnpm(text);
  const asked = (await manifests('package.json')).flatMap((json) => parseJson(json, manifestSchema) ?? []);
  return name === 'yarn.lock' ? readYarn(text, asked.flatMap(direct)) : readNpm(text, asked.flatMap(direct));
}

function direct({ dependencies, devDependencies }: Manifest): Dependency[] {
  const as = (role: Dependency['role'], list: Record<string, string>): Dependency[] =>
    Object.entries(list).map(([name, version]) => ({ name, version, role }));
  return [...as('runtime', dependencies), ...as('development', devDependencies)];
}

function readNpm(text: string, asked: Dependency[]): Dependency[] {
  const { packages, dependencies } = npmSchema.parse(JSON.parse(text));
  // The first lockfile format has names where the later ones have paths.
  const named = Object.entries(dependencies).map(([name, locked]) => [`node_modules/${name}`, locked] as const);
  const roles = new Map(asked.toReversed().map(({ name, role }) => [name, role]));
  return [...Object.entries(packages), ...named].flatMap(([path, { version }]) => {
    const [, name, ...nested] = path.split('node_modules/');
    return name && version && nested.length === 0 ? [{ name, version, role: roles.get(name) ?? 'indirect' }] : [];
  });
}

/** Every value stays text, so that version 1.10 does not become the number 1.1. */
function parseYaml(text: string): unknown {
  // pnpm can put a document about itself before the project's.
  const document = parseAllDocuments(text, { schema: 'failsafe', uniqueKeys: false }).at(-1);
  if (document?.errors[0]) throw document.errors[0];
  return document?.toJS() ?? {};
}

function readPnpm(text: string): Dependency[] {
  const lock = pnpmSchema.parse(parseYaml(text));
  const indirect = Object.keys(lock.packages).flatMap((key): Dependency[] => {
    const [, name, version] = /^\/?((?:@[^/]+\/)?[^/@]+)[@/](.+)/.exec(key) ?? [];
    return name && version ? [{ name, version, role: 'indirect' }] : [];
  });
  // What follows the version names its peers.
  return [...[lock, ...Object.values(lock.importers)].flatMap(direct), ...indirect].map((dependency) => ({
    ...dependency,
    version: dependency.version.replace(/[(_].*/, ''),
  }));
}

/** Yarn's own parser for this format never returns from an unclosed quote, and only two kinds of line matter here. */
function parseYarn1(text: string): Record<string, { version: string }> {
  const entries: Record<string, { version: string }> = {};
  let key = '';
  for (const line of text.split('\n').map((it) => it.trimEnd().replaceAll('"', ''))) {
    const version = /^ {2}version (\S+)$/.exec(line)?.[1];
    if (version) entries[key] = { version };
    else if (/^[^\s#].*:$/.test(line)) key = line.slice(0, -1);
    else if (/^[^\s#]/.test(line)) throw new Error('This is not a Yarn lockfile.');
  }
  return entries;
}

function readYarn(text: string, asked: Dependency[]): Dependency[] {
  const entries = /^__metadata:/m.test(text) ? parseYaml(text) : parseYarn1(text);
  const roles = new Map(asked.toReversed().map(({ name, version, role }) => [`${name}@${version}`, role]));
  return Object.entries(byName(lockedSchema).parse(entries)).flatMap(([key, { version }]) => {
    const requests = key.split(', ').map((request) => request.replace('@npm:', '@'));
    const name = /^(.[^@]*)@(?!workspace:)/.exec(key)?.[1];
    const role = requests.map((request) => roles.get(request)).find(Boolean) ?? 'indirect';
    return name && version ? [{ name, version, role }] : [];
  });
}
