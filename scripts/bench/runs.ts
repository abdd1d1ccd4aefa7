import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { startAnthropic } from '../../test/stand-ins/anthropic';
import { startLinear } from '../../test/stand-ins/linear';
import { repositoryRoot } from '../../test/support/paths';
import { cleanEnv, git, initRepository, tempFolder, writeFiles } from '../../test/support/temp';
import { finish, scripted, write } from '../../test/system/runs/agent';
import { ourAgent } from './agents';
import { type Figure, median, type Options, shown } from './figures';
import { range, sourceFile, sourcePath } from './sources';

const TEST_FILES = 50;
const INSTALLED_FILES = 2_000;

const featureFiles = (name: string) => ({
  [`src/${name}.js`]: 'exports.twice = (n) => n * 2;\n',
  [`test/${name}.test.js`]: `require('node:test')('doubles', () => require('node:assert').equal(require('../src/${name}').twice(2), 4));\n`,
});

async function timed(folder: string, env: NodeJS.ProcessEnv, program: string, ...args: string[]) {
  const startedAt = performance.now();
  const { stdout } = await promisify(execFile)(program, args, { cwd: folder, env, maxBuffer: Infinity });
  return { stdout, ms: performance.now() - startedAt };
}

/** Its one dependency is a tarball in the repository, so installing needs no registry. */
async function createProject(testFiles: number, env: NodeJS.ProcessEnv): Promise<string> {
  const library = tempFolder({
    'package.json': '{"name":"library","version":"1.0.0"}',
    ...Object.fromEntries(range(INSTALLED_FILES).map((index) => [sourcePath(index), sourceFile(index)])),
  });
  const manifest = { scripts: { test: 'node --test' }, dependencies: { library: 'file:library-1.0.0.tgz' } };
  const folder = tempFolder({
    'package.json': JSON.stringify(manifest),
    '.gitignore': 'node_modules\n',
    '.npmrc': 'audit=false\nfund=false\nupdate-notifier=false\n',
    ...Object.assign({}, ...range(testFiles).map((index) => featureFiles(`part-${index}`))),
  });
  await timed(folder, env, 'npm', 'pack', '--silent', library);
  await timed(folder, env, 'npm', 'install', '--package-lock-only');
  return initRepository(folder);
}

/** Works two issues, each in a run of its own, and does the same by hand in a clone. */
async function timeIssues(node: string, testFiles: number) {
  const [linear, anthropic] = await Promise.all([startLinear(), startAnthropic()]);
  const env = cleanEnv({
    LINEAR_API_URL: linear.url,
    LINEAR_API_KEY: linear.apiKey,
    ANTHROPIC_BASE_URL: anthropic.url,
    ANTHROPIC_API_KEY: anthropic.apiKey,
  });
  env.PATH = dirname(process.execPath) + delimiter + env.PATH;
  const [folder, clone] = [await createProject(testFiles, env), tempFolder()];
  git(clone, 'clone', folder, '.');

  async function timeIssue(name: string) {
    const [files, test] = [featureFiles(name), `test/${name}.test.js`];
    const { identifier } = linear.workspace.addIssue({ title: `Add ${name}` });
    const edits = Object.entries(files).map(([path, text]) => write(path, text));
    anthropic.respondWith(
      scripted({ [identifier]: [[...edits, finish({ command: `node --test ${test}`, files: [test] })]] }),
    );
    const ours = await timed(folder, env, node, join(repositoryRoot, 'dist', 'cli.js'), 'run', '--team', 'ENG');
    assert.match(ours.stdout, new RegExp(`^${identifier} .*: Checked, ready for review`));
    return { ours: ours.ms, suite: (await timed(writeFiles(clone, files), env, 'npm', 'test')).ms };
  }

  try {
    const install = (await timed(clone, env, 'npm', 'ci')).ms;
    const [first, later] = [await timeIssue('first'), await timeIssue('later')];
    return { first: first.ours, firstByHand: install + first.suite, later: later.ours, laterByHand: later.suite };
  } finally {
    await Promise.all([linear.close(), anthropic.close()]);
  }
}

export async function runs({ scale, rounds }: Options): Promise<Figure[]> {
  const { node } = await ourAgent();
  const times: Awaited<ReturnType<typeof timeIssues>>[] = [];
  while (times.length < rounds) times.push(await timeIssues(node, TEST_FILES * scale));
  const figure = (which: 'first' | 'later', byHand: string): Figure => ({
    name: `A ${which} issue, with ${shown(TEST_FILES * scale)} test files`,
    unit: 'ms',
    value: median(times.map((it) => it[which])),
    against: { name: byHand, value: median(times.map((it) => it[`${which}ByHand`])), ratio: 1.3 },
  });
  return [figure('first', 'an install and the suite'), figure('later', 'the suite')];
}
