import { parse } from 'smol-toml';
import * as z from 'zod';
import type { Dependency, Lockfile } from './dependency';

const cargoSchema = z.object({
  package: z
    .array(
      z.object({
        name: z.string(),
        version: z.string(),
        source: z.string().optional(),
        dependencies: z.array(z.string()).default([]),
      }),
    )
    .default([]),
});

export function readCargo({ text }: Lockfile): Dependency[] {
  const crates = cargoSchema.parse(parse(text)).package;
  // The project's own crates have no source. They name a dependency's version only when two of it are locked.
  const requests = crates.flatMap(({ source, dependencies }) => (source ? [] : dependencies));
  const asked = new Set(requests.map((request) => request.split(' ', 2).join(' ')));
  return crates
    .filter(({ source }) => source)
    .map(({ name, version }) => ({
      name,
      version,
      role: asked.has(name) || asked.has(`${name} ${version}`) ? 'runtime' : 'indirect',
    }));
}

/** go.mod states the exact versions itself, one a line. */
export function readGo({ text }: Lockfile): Dependency[] {
  const found = new Map<string, Dependency>();
  const replaced = new Map<string, string>();
  let block: string | undefined;
  for (const line of text.split('\n')) {
    const words = line.replace(/\/\/.*|"/g, '').match(/[()]|[^\s()]+/g) ?? [];
    const [verb, name, version] = block ? [block, ...words] : words;
    if (name === '(' || name === ')') block = name === '(' ? verb : undefined;
    else if (verb === 'go' && name) found.set(verb, { name: 'Go', version: name, role: 'runtime' });
    else if (verb === 'replace' && name && /^v\d/.test(words.at(-1) ?? '')) replaced.set(name, words.at(-1) ?? '');
    else if (verb === 'require' && name && version) {
      found.set(name, { name, version, role: /\/\/\s*indirect/.test(line) ? 'indirect' : 'runtime' });
    }
  }
  return [...found.values()].map((it) => ({ ...it, version: replaced.get(it.name) ?? it.version }));
}
