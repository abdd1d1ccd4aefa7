import type { Versions } from './change';
import { holdsExpectedOutput, meaningOf } from './file';
import { changed, quote, weakened, type Weakening } from './finding';
import { keepsInOrder } from './steps';
import { EXPECTED } from './words';

const NAMED_AS_OUTPUT = /(^|[/._-])(expected|want|golden|output|out|stdout|stderr)([/._-]|$)/i;
/** Starts one of the many snapshots in a file of Jest, Vitest or Syrupy. */
const SNAPSHOT_START = /^(?=exports\[|# name: )/m;

/** A fixture may gain lines, and a file of snapshots may gain snapshots. */
export function compareData({ path, before, after }: Versions): Weakening[] {
  const isOutput = holdsExpectedOutput(path) || NAMED_AS_OUTPUT.test(path);
  // In expected output, white space counts too.
  const isExact = isOutput && !path.endsWith('.json');
  if (isExact ? before.text === after.text : meaningOf(before) === meaningOf(after)) return [];
  if (before.text.includes('\0') || after.text.includes('\0'))
    return [{ path, kind: isOutput ? 'expectation' : 'weakened', reason: `It changes ${path}, which tests rely on.` }];
  if (SNAPSHOT_START.test(before.text)) return compareSnapshots(path, before.text, after.text);

  const [old, current] = [before.text.split('\n'), after.text.split('\n')];
  const plain = (line: string): string => (isOutput ? line : line.trim().replace(/,$/, ''));
  const filled = (lines: string[]): string[] => lines.map(plain).filter(Boolean);
  if (!isOutput && keepsInOrder(filled(old), filled(current))) return [];

  const [oldSet, currentSet] = [new Set(old.map(plain)), new Set(current.map(plain))];
  const lost = isOutput ? -1 : old.findIndex((line) => plain(line) && !currentSet.has(plain(line)));
  const index =
    lost >= 0
      ? lost
      : Math.max(
          0,
          (old.length > current.length ? old : current).findIndex((_, at) => old[at] !== current[at]),
        );
  const from = old[index] ?? '';
  const to = isOutput ? (current[index] ?? '') : current.slice(index).find((line) => !oldSet.has(plain(line)));
  if (to === undefined || !after.text.trim())
    return [weakened(path, `It removes ${quote(from)} at ${path}:${index + 1}.`)];
  const isExpectation =
    isOutput || (EXPECTED.test(from) && EXPECTED.test(to) && !from.includes(to) && current.length >= old.length);
  return [changed(isExpectation ? 'expectation' : 'weakened', path, index + 1, from, to)];
}

function compareSnapshots(path: string, before: string, after: string): Weakening[] {
  const read = (text: string): { name: string; value: string; line: number }[] => {
    let line = 1;
    return text.split(SNAPSHOT_START).flatMap((part) => {
      const [, name, value = ''] = /^(exports\[.*?`\] =|# name: .*)([^]*)/.exec(part) ?? [];
      const start = line;
      line += part.split('\n').length - 1;
      return name ? [{ name, value: value.trim(), line: start }] : [];
    });
  };
  const [old, current] = [read(before), read(after)];
  const byName = new Map(current.map((it) => [it.name, it]));
  const oldNames = new Set(old.map(({ name }) => name));
  const renamed = new Set(current.filter(({ name }) => !oldNames.has(name)).map(({ value }) => value));
  return old.flatMap(({ name, value, line }) => {
    const now = byName.get(name);
    if (now) return now.value === value ? [] : [changed('expectation', path, now.line, value, now.value)];
    return renamed.has(value) ? [] : [weakened(path, `It removes the snapshot at ${path}:${line}.`)];
  });
}
