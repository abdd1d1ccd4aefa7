import assert from 'node:assert/strict';
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { toolUse } from '../../stand-ins/anthropic';
import { eventually } from '../../support/eventually';
import { repositoryRoot } from '../../support/paths';
import { cleanEnv, type Files, tempFolder, writeFiles } from '../../support/temp';
import { useStandIns } from '../../unit/stand-ins/setup';

export const program = join(repositoryRoot, 'dist', 'cli.js');

/** Sets the title and the clipboard, clears the screen, overwrites the line and reverses it. */
export const TRICKS = '\x1b]0;a title\x07\x1b]52;c;aGk=\x1b\\\x1b[2J\x9b1A\r\b\u202e';
export const assertHarmless = (text: string) => assert.doesNotMatch(text, /[^\P{Cc}\n]|\u202e/u);

export const edit = (file_path: string, old_content: string, new_content: string) =>
  toolUse('edit_file', { file_path, old_content, new_content });
export const command = (text: string) => toolUse('run_command', { command: text });
export const onFiles = (text: string) => toolUse('run_command', { command: text, access: 'workspace' });

interface Options {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
}

const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

/** Both stand-ins for the enclosing suite, and for each test an empty project and home. */
export function useCli() {
  const children: ChildProcessWithoutNullStreams[] = [];
  afterEach(() => {
    for (const child of children.splice(0)) child.kill('SIGKILL');
  });
  const t = Object.assign(useStandIns(), { folder: '', env: {} as NodeJS.ProcessEnv });

  beforeEach(() => {
    t.folder = tempFolder();
    t.env = cleanEnv({
      TERM: 'xterm-256color',
      ANTHROPIC_API_KEY: t.anthropic.apiKey,
      ANTHROPIC_BASE_URL: t.anthropic.url,
      LINEAR_API_KEY: t.linear.apiKey,
      LINEAR_API_URL: t.linear.url,
    });
  });

  function launch([file, ...args]: string[], options: Options = {}) {
    const child = spawn(file, args, { cwd: options.cwd ?? t.folder, env: { ...t.env, ...options.env } });
    children.push(child);
    const printed = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text) => (printed[name] += text));
    }
    child.stdin.on('error', () => {});
    const ended = once(child, 'close').then(([code]) => ({ code, ...printed }));
    return { child, printed, ended };
  }

  /** With no `input`, standard input is a pipe that stays open, so that any prompt would hang the test. */
  function start(args: string[], options: Options & { input?: string | Buffer } = {}) {
    const started = launch([process.execPath, '--', program, ...args], options);
    if (options.input !== undefined) started.child.stdin.end(options.input);
    return started;
  }

  /** Runs in a real pseudo-terminal. `after` is shell code that runs in it next. */
  function terminal(args: string[], options: Options & { after?: string } = {}) {
    const line = `stty cols 120 rows 40; ${[program, ...args].map(quote).join(' ')}; code=$?; ${options.after ?? ':'}; exit $code`;
    const { child, printed, ended } = launch(['script', '-qefc', line, '/dev/null'], {
      env: { SHELL: '/bin/sh', ...options.env },
    });
    const text = () => stripVTControlCharacters(printed.stdout).replaceAll('\r', '');
    let seen = 0;

    /** Waits for something that is printed after what was last waited for. */
    async function sees(pattern: RegExp) {
      const found = await eventually(() => {
        assert.match(text().slice(seen), pattern);
        return pattern.exec(text().slice(seen))!;
      }, 50_000);
      seen += found.index + found[0].length;
    }
    const type = (keys: string) => void child.stdin.write(keys);
    async function reply(prompt: RegExp, typed: string) {
      await sees(prompt);
      type(`${typed}\r`);
    }

    return {
      raw: () => printed.stdout,
      text,
      sees,
      type,
      answer: (typed: string) => reply(/^\? /m, typed),
      say: (typed: string) => reply(/^> /m, typed),
      exitCode: async () => (await ended).code,
    };
  }

  return Object.assign(t, {
    launch,
    start,
    terminal,
    run: (...args: Parameters<typeof start>) => start(...args).ended,
    write: (files: Files) => writeFiles(t.folder, files),
    read: (name: string) => readFileSync(join(t.folder, name), 'utf8'),
    settings: (text: string) => writeFiles(t.env.HOME!, { '.config/throughline/settings.json': text }),
    /** Everything that the model has been sent. */
    told: () => JSON.stringify(t.anthropic.requests),
  });
}

/** util-linux's `script` gives the terminal. Others of that name take other arguments. */
export const describeOnTerminal = process.platform === 'linux' ? describe : describe.skip;
