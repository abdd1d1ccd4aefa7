import { parse } from 'smol-toml';
import * as z from 'zod';
import type { Dependency, Lockfile } from './dependency';

const packagesSchema = z.array(z.object({ name: z.string(), version: z.string().optional() })).default([]);
const lockSchema = z.object({ package: packagesSchema, packages: packagesSchema });
const pinsSchema = z.record(z.string(), z.object({ version: z.string().optional() })).default({});
const pipfileLockSchema = z.object({ default: pinsSchema, develop: pinsSchema });

const keysSchema = z.record(z.string(), z.unknown()).transform(Object.keys).optional();
const projectSchema = z.object({
  project: z.object({ dependencies: z.array(z.string()).optional() }).optional(),
  tool: z.object({ poetry: z.object({ dependencies: keysSchema }).optional() }).optional(),
  packages: keysSchema,
  'dev-packages': keysSchema,
});

/** Python treats case, dots, dashes and underscores in a name as the same. */
const nameIn = (requirement: string): string =>
  (/[\w.-]+/.exec(requirement)?.[0] ?? '').toLowerCase().replace(/[-_.]+/g, '-');

export async function readPython({ name, text, manifests }: Lockfile): Promise<Dependency[]> {
  if (name.endsWith('.txt')) return readRequirements(text, /dev|test|doc|lint/.test(name) ? 'development' : 'runtime');
  const isPipenv = name === 'pipfile.lock';
  const projects = (await manifests(isPipenv ? 'pipfile' : 'pyproject.toml')).map((toml) => parse(toml));
  const roles = rolesIn(projects);
  const locked = isPipenv ? pipenvPins(text) : Object.values(lockSchema.parse(parse(text))).flat();
  return locked.flatMap(({ name, version }) =>
    version ? [{ name: nameIn(name), version, role: roles.get(nameIn(name)) ?? 'indirect' }] : [],
  );
}

function pipenvPins(text: string): z.infer<typeof packagesSchema> {
  return Object.values(pipfileLockSchema.parse(JSON.parse(text)))
    .flatMap((pins) => Object.entries(pins))
    .map(([name, { version }]) => ({ name, version: version?.replace(/^=+/, '') }));
}

function rolesIn(projects: unknown[]): Map<string, Dependency['role']> {
  const roles = new Map<string, Dependency['role']>();
  for (const name of projects.flatMap((project) => developmentNames(project, false))) roles.set(name, 'development');
  for (const { project, tool, packages } of projects.map((it) => projectSchema.parse(it))) {
    const runtime = [project?.dependencies, tool?.poetry?.dependencies, packages].flatMap((list) => list ?? []);
    for (const requirement of runtime) roles.set(nameIn(requirement), 'runtime');
  }
  return roles;
}

/** Each tool has its own place for groups and extras, but all name it after dependencies or packages. */
function developmentNames(value: unknown, isListed: boolean): string[] {
  if (Array.isArray(value)) return isListed ? value.filter((it) => typeof it === 'string').map(nameIn) : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [
    ...(isListed ? [nameIn(key)] : []),
    ...developmentNames(inner, isListed || /dependenc|dev-packages/.test(key)),
  ]);
}

function readRequirements(text: string, role: Dependency['role']): Dependency[] {
  // pip-compile follows each pin with what asked for it. The project's own requests name a file.
  return text.split(/^(?=\w)/m).flatMap((entry) => {
    const [, name, version] = /^([\w.-]+)\s*(?:\[[^\]]*\])?\s*===?\s*([\w.!+*-]+)/.exec(entry) ?? [];
    const isIndirect = /# via\b/.test(entry) && !/-r |\((pyproject|setup)\./.test(entry);
    return name && version ? [{ name: nameIn(name), version, role: isIndirect ? 'indirect' : role }] : [];
  });
}
