import * as z from 'zod';
import { parseJson } from '../../base/json';
import type { Tree } from '../tree';

const names = z.record(z.string(), z.string()).catch({});
const manifestSchema = z.looseObject({
  scripts: names,
  dependencies: names,
  devDependencies: names,
  packageManager: z.string().catch(''),
});
export type Manifest = z.infer<typeof manifestSchema>;

export const EMPTY_MANIFEST = manifestSchema.parse({});

export async function manifestIn(tree: Tree, path = 'package.json'): Promise<Manifest | undefined> {
  return parseJson((await tree.read(path))?.trim() ?? '', manifestSchema);
}

/** The package scripts that a command or script starts, with those that run before and after them. */
export function scriptsCalledBy(text: string, manifest: Manifest | undefined): [name: string, script: string][] {
  const calls = text.match(/\b(npm|pnpm|yarn|bun|npm-run-all|run-[sp]|turbo|node --run)\b.*/g) ?? [];
  const words = calls.flatMap((call) => call.split(/[\s;&|"'()]+/));
  const isCalled = (name: string): boolean =>
    words.some((word) => word === name || (/.\*$/.test(word) && name.startsWith(word.replace(/\*+$/, ''))));
  return Object.entries(manifest?.scripts ?? {}).filter(
    ([name]) => isCalled(name) || isCalled(name.replace(/^(pre|post)/, '')),
  );
}
