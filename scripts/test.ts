import { existsSync, openSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import { parseArgs } from 'node:util';
import { provisionBrowser, provisionEditor, provisionSandbox, systemProgram } from '../test/support/editor/provision';
import type { Results } from '../test/support/mocha/reporter';
import { repositoryRoot } from '../test/support/paths';
import { run } from '../test/support/processes';
import { cleanEnv, tempFolder } from '../test/support/temp';
import { callersFolder, fail, npmRun } from './common';

const suites = ['unit', 'system', 'host', 'e2e'] as const;
type Suite = (typeof suites)[number];

const needsEditor = (suite: Suite): boolean => suite === 'host' || suite === 'e2e';

const usage = 'Usage: npm test -- [unit] [system] [host] [e2e] [FILE or FOLDER ...] [--grep PATTERN]';
const within = (file: string, path: string): boolean => file === path || file.startsWith(path + sep);

function testFiles(suite: Suite): string[] {
  const folder = join(repositoryRoot, 'test', suite);
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return names
    .filter((name) => name.endsWith('.test.ts'))
    .sort()
    .map((name) => join(folder, name));
}

function select(words: string[]): { suite: Suite; files: string[] }[] {
  const named = suites.filter((suite) => words.includes(suite));
  const paths = words.filter((word) => !named.includes(word as Suite)).map((path) => resolve(callersFolder, path));
  const selection = (named.length ? named : suites).map((suite) => ({
    suite,
    files: testFiles(suite).filter((file) => !paths.length || paths.some((path) => within(file, path))),
  }));
  const unknown = paths.find((path) => !selection.some(({ files }) => files.some((file) => within(file, path))));
  if (unknown) throw new Error(`There are no tests at ${unknown}.\n${usage}`);
  return selection.filter(({ files }) => files.length);
}

interface Job {
  suite: Suite;
  files: string[];
  grep: string | undefined;
  /** Takes the output, while another suite has the terminal. */
  log?: string;
}

let compiled: string | undefined;

/** tsx keeps what it has compiled in the temp folder. Each job has its own, so they are given one cache. */
function withSharedCache(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const cache = join(env.TMPDIR ?? '', `tsx-${process.geteuid?.() ?? userInfo().username}`);
  symlinkSync((compiled ??= tempFolder()), cache, 'junction');
  return env;
}

async function runSuite({ suite, files, grep, log }: Job, resultsFile: string): Promise<void> {
  if (suite === 'host') return (await import('./host-suite')).runHostSuite(files, grep, resultsFile);

  const mocha = [process.execPath, join(repositoryRoot, 'node_modules', 'mocha', 'bin', 'mocha.js'), '--forbid-only'];
  // The e2e suite has to find the provisioned editor, and gives each editor a clean environment itself.
  const { THROUGHLINE_REFERENCE_DIR } = process.env;
  const env = needsEditor(suite) ? process.env : withSharedCache(cleanEnv({ THROUGHLINE_REFERENCE_DIR }));
  const options = grep ? ['--grep', grep] : [];
  const output = log ? openSync(log, 'a') : 'inherit';
  await run([...mocha, ...options, ...files], {
    cwd: repositoryRoot,
    stdio: ['ignore', output, output],
    env: { ...env, THROUGHLINE_TEST_RESULTS: resultsFile },
  });
}

/** A suite that could not run, or ended badly with no failed test to show for it, counts as one failure. */
async function resultsOf(job: Job): Promise<Results> {
  const { suite, log } = job;
  if (!log) console.log(`\n${suite} tests`);
  const resultsFile = join(tempFolder(), 'results.json');
  const error = await runSuite(job, resultsFile).catch((error: Error) => error);
  const results: Results | undefined = existsSync(resultsFile)
    ? JSON.parse(readFileSync(resultsFile, 'utf8'))
    : undefined;
  if (results && (results.failures.length || !error)) return results;
  const failure = `The ${suite} tests did not finish. ${error?.message ?? 'They ended with no results.'}`;
  return { passes: 0, pending: 0, ...results, failures: [failure] };
}

/** The tests that need no editor run beside those that do, a folder at a time, so that whichever lane is free takes the next. */
async function runAll(jobs: Job[]): Promise<Results[]> {
  const split = jobs.length > 1 ? jobs.filter(({ suite }) => !needsEditor(suite)).reverse() : [];
  const beside = split.flatMap((job) =>
    [...new Set(job.files.map((file) => dirname(file)))].map((folder) => ({
      ...job,
      files: job.files.filter((file) => dirname(file) === folder),
      log: join(tempFolder(), 'tests.log'),
    })),
  );
  // The longest go first, so that no lane is left alone with one at the end.
  const weight = ({ suite, files }: Job): number => (suite === 'system' ? files.length : 0);
  const waiting: Job[] = beside.toSorted((a, b) => weight(b) - weight(a));
  const results: Results[] = [];
  async function lane(own: Job[]): Promise<void> {
    for (let job; (job = own.shift() ?? waiting.shift());) results.push(await resultsOf(job));
  }
  // Three, since each spends part of its time waiting for a process, a lock or the editor.
  await Promise.all([lane(jobs.filter((job) => !split.includes(job))), lane([]), lane([])]);
  if (split.length > 0) console.log(`\n${split.map(({ suite }) => suite).join(' and ')} tests`);
  for (const { log } of beside) await new Promise((resolve) => process.stdout.write(readFileSync(log), resolve));
  return results;
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { grep: { type: 'string', short: 'g' } },
  });
  const selection = select(positionals);
  await systemProgram('git', 'git');
  await systemProgram('curl', 'curl');
  await systemProgram('python3', 'python3');
  if (process.platform === 'linux') await systemProgram('procps', 'ps');
  await provisionSandbox();
  // System tests drive the browser too, and their clean environment could not install one.
  if (process.platform === 'linux') await provisionBrowser();
  if (selection.some(({ suite }) => needsEditor(suite))) await provisionEditor();
  await npmRun(selection.some(({ suite }) => suite === 'e2e') ? 'package' : 'build');

  const results = await runAll(selection.map((it) => ({ ...it, grep: values.grep })));
  const total = (key: 'passes' | 'pending'): number => results.reduce((sum, it) => sum + it[key], 0);
  const failures = results.flatMap((it) => it.failures);
  // Said again here, since a log this long is read from its end.
  for (const failure of failures) console.log(`Failed: ${failure}\n`);
  console.log(`${total('passes')} passed, ${failures.length} failed, ${total('pending')} skipped`);
  process.exit(failures.length || !total('passes') ? 1 : 0);
}

main().catch(fail);
