import { dirname, join, resolve } from 'node:path';
import { describeFailure } from '../base/failure';
import { realFolder } from '../base/paths';
import { isFile, nameIn, readSource, type Sources } from './levels';
import type { Rule } from './rules';

const MAX_HOPS = 4;
const CODE = /^[ \t]*(```+|~~~+)[^]*?(?:^[ \t]*\1|$(?![^]))|(`+)[^\n]*?\2|<!--[^]*?-->/gm;
const IMPORT = /(?<![^\s(*])@((?:\\ |\S)*[^\s.,;:!?)*])/g;

/** The rule, and the files that it names with `@path`. A word that names no file, such as a package, is just text. */
export async function withImports(sources: Sources, rule: Rule, faults: string[]): Promise<Rule[]> {
  const { level } = rule;
  const rules = [{ rule, hops: 0 }];
  const seen = new Set([realFolder(rule.file)]);
  for (const { rule: importer, hops } of rules) {
    if (hops === MAX_HOPS) continue;
    for (const [, given = ''] of importer.text.replace(CODE, ' ').matchAll(IMPORT)) {
      const path = given.replaceAll('\\ ', ' ').replace(/#[^/]*$/, '');
      const isAtHome = path.startsWith('~/') && sources.home !== undefined;
      const file = isAtHome ? join(sources.home ?? '', path.slice(2)) : resolve(dirname(importer.file), path);
      if (!isFile(file) || seen.has(realFolder(file))) continue;
      seen.add(realFolder(file));
      try {
        const text = (await readSource(sources, level, file)).trim();
        if (text) rules.push({ rule: { ...rule, file, name: nameIn(sources, level, file), text }, hops: hops + 1 });
      } catch (error) {
        faults.push(describeFailure(error).message);
      }
    }
  }
  return rules.map((it) => it.rule);
}
