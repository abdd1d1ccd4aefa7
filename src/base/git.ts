import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import which from 'which';
import { Failure } from './failure';
import { isWithin, realFolder } from './paths';

// The only file that starts git.

const TIMEOUT_MS = 600_000;
const ATTEMPTS = 6;
/** What git says when another git is at work in the same repository. */
const CONTENTION =
  /\.lock': File exists|failed to read .*commondir|Invalid path '.*worktrees|bad object worktrees|unable to update local ref/;
/** Set when Throughline is started from a hook or an alias. They would point every call at another repository. */
const LOCATIONS =
  /^GIT_(DIR|(IMPLICIT_)?WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES)|QUARANTINE_PATH)$/i;

const NO_SIDE_EFFECTS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'submodule.recurse=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'rerere.enabled=false',
  'log.showSignature=false',
];

interface GitOptions {
  env?: NodeJS.ProcessEnv;
  /** The project that the folder is a worktree of. A `git` program in it is not run either. */
  project?: string;
  /** With this, whatever the folder's own `.git` says is ignored. */
  gitDir?: string;
  /** Each is `name=value`. */
  settings?: string[];
  /** Runs as if the user had typed the command: with their hooks and language, and only once. */
  asUser?: boolean;
}

interface Call {
  input?: string | Uint8Array;
  env?: Record<string, string>;
  signal?: AbortSignal;
}

interface Answer {
  ok: boolean;
  bytes: Buffer;
  stderr: string;
}

export interface Git {
  /** What it printed, without the last line break. If it fails, throws with git's message. */
  (args: string[], call?: Call): Promise<string>;
  /** For a command whose failure is an answer. */
  attempt(args: string[], call?: Call): Promise<Answer>;
  /** Blocks, so it is for worker processes. */
  sync(args: string[]): string;
}

/** Git in a folder. Unless it runs `asUser`, it starts no hook or file monitor, and takes paths literally. */
export function gitIn(folder: string, options: GitOptions = {}): Git {
  const { env: given = process.env, project = folder, gitDir, settings = [], asUser } = options;
  const env = {
    ...Object.fromEntries(Object.entries(given).filter(([name]) => !LOCATIONS.test(name))),
    GIT_OPTIONAL_LOCKS: '0',
    GIT_TERMINAL_PROMPT: '0',
    // Git has one exit code for most faults, so they are told apart by its English words.
    ...(!asUser && { LANGUAGE: 'en', GIT_LITERAL_PATHSPECS: '1' }),
  };
  const flags = [
    ...[...(asUser ? [] : NO_SIDE_EFFECTS), ...settings].flatMap((setting) => ['-c', setting]),
    ...(gitDir ? ['--git-dir', gitDir, '--work-tree', folder] : []),
  ];
  const common = { cwd: folder, env, timeout: TIMEOUT_MS, windowsHide: true };
  let found: string | undefined;
  const program = (): string => (found ??= findGit(given, [folder, project]));

  async function runOnce(args: string[], call: Call): Promise<Answer> {
    const child = spawn(program(), [...flags, ...args], {
      ...common,
      env: { ...env, ...call.env },
      signal: call.signal,
      // Away from the terminal, Ctrl+C cannot cut a commit short and ssh cannot ask for a passphrase.
      detached: process.platform !== 'win32',
    });
    child.stdin.on('error', () => undefined).end(call.input);
    const [bytes, stderr] = await Promise.all([bytesOf(child.stdout), bytesOf(child.stderr), once(child, 'close')]);
    return { ok: child.exitCode === 0, bytes, stderr: stderr.toString() };
  }

  async function attempt(args: string[], call: Call = {}): Promise<Answer> {
    for (let tries = 1; ; tries++) {
      const answer = await runOnce(args, call);
      if (answer.ok || asUser || tries === ATTEMPTS || !CONTENTION.test(answer.stderr)) return answer;
      await delay(Math.random() * 50 * 2 ** tries);
    }
  }

  function sync(args: string[]): string {
    const { error, status, stdout, stderr } = spawnSync(program(), [...flags, ...args], {
      ...common,
      maxBuffer: Infinity,
    });
    if (error) throw error;
    return outputOf(args, { ok: status === 0, bytes: stdout, stderr: stderr.toString() });
  }

  return Object.assign(async (args: string[], call?: Call) => outputOf(args, await attempt(args, call)), {
    attempt,
    sync,
  });
}

/** Node's own `buffer` copies a long listing twice more, through a Blob. */
const bytesOf = async (stream: Readable): Promise<Buffer> => Buffer.concat((await stream.toArray()) as Buffer[]);

function outputOf([command = '']: string[], answer: Answer): string {
  if (!answer.ok) throw gitFailure(command, answer, 'refused');
  return answer.bytes.toString().replace(/\n$/, '');
}

export function gitFailure(command: string, { stderr }: Answer, kind: 'refused' | 'unavailable'): Failure {
  const said = stderr.replace(/^hint: .*$|^(error|fatal): /gm, '').replace(/\s+/g, ' ');
  return new Failure(kind, `git ${command} failed: ${said.trim()}`);
}

/** Splits the output of a command that was given `-z`. */
export const records = (output: string): string[] => output.split('\0').filter(Boolean);

/** For `--stdin` with `-z`. */
export const pathList = (paths: string[]): string => paths.map((path) => `${path}\0`).join('');

export const SUBMODULE_MODE = '160000';

/** Makes `git fetch` bring only what it is asked for. */
export const PLAIN_FETCH = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];

/** The folder and those above it, where they hold a `.git`. */
function checkoutsAround(folder: string): string[] {
  const above = dirname(folder) === folder ? [] : checkoutsAround(dirname(folder));
  return existsSync(join(folder, '.git')) ? [folder, ...above] : above;
}

function findGit(env: NodeJS.ProcessEnv, folders: string[]): string {
  const program = findProgram('git', env, folders);
  if (program) return program;
  throw new Failure('refused', 'Git is not on the PATH. Install it from https://git-scm.com, and start again.');
}

/** The first on the PATH outside these folders and their repositories, where a clone or the model could put one. */
export function findProgram(name: string, env: NodeJS.ProcessEnv, folders: string[]): string | undefined {
  const path = env.PATH ?? env.Path ?? '';
  const untrusted = folders
    .map(realFolder)
    .flatMap((folder) => [folder, ...checkoutsAround(folder)])
    // A home folder can be a repository of dotfiles, and still holds the user's own programs.
    .filter((folder) => !isWithin(folder, realFolder(homedir())));
  for (const entry of path.split(delimiter).map((it) => it.replace(/^"(.*)"$/, '$1'))) {
    // Given a bare name, Windows and `which` look in the current folder first.
    const program = isAbsolute(entry) && which.sync(join(entry, name), { nothrow: true });
    if (!program) continue;
    const places = [realFolder(entry), realFolder(program)];
    if (!untrusted.some((folder) => places.some((place) => isWithin(folder, place)))) return program;
  }
  return undefined;
}

/** Runs one command, or gives undefined if the folder is in no repository. Any other failure is thrown. */
export async function gitIfRepository(
  folder: string,
  args: string[],
  { env, signal }: { env?: NodeJS.ProcessEnv; signal?: AbortSignal } = {},
): Promise<string | undefined> {
  // A plain folder needs no git to be installed.
  if (!existsSync(`${folder}/`) || checkoutsAround(realFolder(folder)).length === 0) return undefined;
  const answer = await gitIn(folder, { env }).attempt(args, { signal });
  return /not a git repository \(or any/i.test(answer.stderr) ? undefined : outputOf(args, answer);
}

/** Undefined if there is no such commit. */
export async function commitOf(git: Git, revision: string): Promise<string | undefined> {
  const { ok, bytes } = await git.attempt(['rev-parse', '--verify', '--quiet', `${revision}^{commit}`]);
  return ok ? bytes.toString().trim() : undefined;
}
