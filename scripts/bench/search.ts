import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { systemProgram } from '../../test/support/editor/provision';
import { cleanEnv, git, tempFolder, writeFiles } from '../../test/support/temp';
import { ourAgent, timeAgent } from './agents';
import { type Figure, inTurn, median, type Options, shown } from './figures';
import { range, sourceFile, sourcePath } from './sources';

const FILES = 50_000;
// So few files match that the search never stops early at its limit.
const PATTERN = String.raw`const LIMIT_\d?777 =`;
const MATCH = /module-\d+\.ts:1:const/g;
const MATCHES = 10;

function createRepository(files: number): string {
  const folder = tempFolder();
  for (const index of range(files)) writeFiles(folder, { [sourcePath(index)]: sourceFile(index) });
  git(folder, 'init');
  git(folder, 'add', '--all');
  return folder;
}

export async function search({ scale, rounds }: Options): Promise<Figure[]> {
  const ripgrep = await systemProgram('ripgrep', 'rg');
  const agent = await ourAgent();
  const folder = createRepository(FILES * scale);
  const env = cleanEnv();

  async function timeOurs(): Promise<number> {
    const { steps, history } = await timeAgent(agent, folder, [{ name: 'search_files', input: { pattern: PATTERN } }]);
    assert.equal(history.match(MATCH)?.length, MATCHES);
    assert.doesNotMatch(history, /ran out of time/);
    return steps[0]!;
  }

  async function timeRipgrep(): Promise<number> {
    const startedAt = performance.now();
    const output = execFileSync(ripgrep, ['--line-number', PATTERN, '.'], { cwd: folder, env, encoding: 'utf8' });
    assert.equal(output.match(MATCH)?.length, MATCHES);
    return performance.now() - startedAt;
  }

  // ripgrep warms the cache, since it has no time limit.
  const [their, our] = await inTurn(rounds, timeRipgrep, timeOurs);
  const against = { name: 'ripgrep', value: median(their), ratio: 1.5 };
  return [{ name: `search_files over ${shown(FILES * scale)} files`, unit: 'ms', value: median(our), against }];
}
