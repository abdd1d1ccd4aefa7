import { posix } from 'node:path';
import { escapeRegExp } from '../../base/regexp';
import { manifestIn } from '../commands/manifest';
import type { Tree } from '../tree';

const MAX_DEPTH = 6;
const DOES_NOTHING = /^(#|$|(set|cd|export|echo|exit|true)\b)/;

/** What a command runs, in order, with the project's own scripts written out in their place. It reads no more than usual shell. */
export async function stepsOf(command: string, tree: Tree, depth = 0): Promise<string[]> {
  const parts = command.replaceAll(/\\\r?\n/g, ' ').split(/&&|\|\||[;\n]/);
  const steps: string[] = [];
  for (const step of parts.map((it) => it.trim()).filter((it) => !DOES_NOTHING.test(it))) {
    const script = depth < MAX_DEPTH ? await scriptOf(step, tree) : undefined;
    steps.push(...(script === undefined ? [step] : await stepsOf(script, tree, depth + 1)));
  }
  return steps;
}

async function scriptOf(step: string, tree: Tree): Promise<string | undefined> {
  const name =
    /^(?:corepack )?(?:npm|pnpm|yarn|bun|node)(?: run| --run)?(?: -s| --silent)? ([\w:.-]+)(?: -- .*)?$/.exec(
      step,
    )?.[1];
  if (name) {
    const scripts = (await manifestIn(tree))?.scripts ?? {};
    return scripts[name] && [`pre${name}`, name, `post${name}`].flatMap((it) => scripts[it] ?? []).join('\n');
  }
  const target = /^make ([\w-]+)$/.exec(step)?.[1];
  if (target) {
    const rule = new RegExp(`^${escapeRegExp(target)} *:(.*)((?:\\r?\\n\\t.*)*)`, 'm').exec(
      (await tree.read('Makefile')) ?? '',
    );
    const needs = rule?.[1]?.replace(/#.*/, '').match(/\S+/g) ?? [];
    return rule ? [...needs.map((it) => `make ${it}`), rule[2]?.replaceAll(/^\t[@-]*/gm, '')].join('\n') : undefined;
  }
  const file = /^(?:(?:ba)?sh )?(\S+\.sh)$/.exec(step)?.[1];
  return file && tree.read(posix.normalize(file));
}
