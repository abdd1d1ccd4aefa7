import { execFile } from 'node:child_process';
import { utimesSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { statsOf } from '../../base/storage/signature';

/** Some file systems keep times only to the second. */
const SLACK_MS = 1_100;
const MAX_SKIPPED = 500;

/**
 * The files under `top` that have changed since `time`, found several times quicker than by a walk of our own. Undefined
 * if a file may also have come or gone, which takes that walk. `mark` is a file that it may write.
 */
export async function changedInPlace(
  top: string,
  time: number,
  skipped: string[],
  mark: string,
): Promise<string[] | undefined> {
  writeFileSync(mark, '');
  utimesSync(mark, new Date(time - SLACK_MS), new Date(time - SLACK_MS));
  const literal = (name: string): string => `./${name.replace(/[*?[\\]/g, '\\$&')}`;
  const skips = ['.git', ...skipped.slice(0, MAX_SKIPPED)].flatMap((name) => ['-path', literal(name), '-prune', '-o']);
  const args = [
    '.',
    '-type',
    'd',
    '(',
    ...skips,
    '-cnewer',
    mark,
    '-print0',
    ')',
    '-o',
    '!',
    '-type',
    'd',
    '-cnewer',
    mark,
    '-print0',
  ];
  const found = await promisify(execFile)('find', args, { cwd: top }).catch(() => undefined);
  const names = found?.stdout
    .split('\0')
    .filter(Boolean)
    .map((name) => name.slice(2));
  return names?.some((name) => !statsOf(`${top}/${name}`)?.isFile()) ? undefined : names;
}
