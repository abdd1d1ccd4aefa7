import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import which from 'which';
import { Failure } from '../base/failure';

const TIMEOUT_MS = 600_000;
const ATTEMPTS = 6;
/** What git says when another git is at work in the same repository. */
const CONTENTION =
  /\.lock': File exists|failed to read .*commondir|Invalid path '.*worktrees|bad object worktrees|unable to update local ref/;
/** Set when the program is started from a hook or an alias. They would point every call at the user's index. */
const LOCATIONS = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE)$/;
/** Without these, a commit would hold what they are there to keep out of it. */
const NEEDED_FILTERS = ['lfs', 'git-crypt'];

const QUIET = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'submodule.recurse=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'rerere.enabled=false',
  'log.showSignature=false',
];

interface Call {
  input?: string;
  env?: Record<string, string>;
}

export interface Answer {
  ok: boolean;
  bytes: Buffer;
  complaint: string;
}

export interface Git {
  /** What it printed, without the last line break. Throws if it fails. */
  (args: string[], call?: Call): Promise<string>;
  attempt(args: string[], call?: Call): Promise<Answer>;
}

/** Gives git for a working tree. With a git directory, whatever the tree's own `.git` says is ignored. */
export type GitAt = (top: string, gitDir?: string) => Git;

export const records = (output: string): string[] => output.split('\0').filter(Boolean);

export function gitFailure(command: string, { complaint }: Answer, kind: 'refused' | 'unavailable'): Failure {
  const said = complaint.replace(/^hint: .*$|^(error|fatal): /gm, '').replace(/\s+/g, ' ');
  return new Failure(kind, `git ${command} failed: ${said.trim()}`);
}

/** Git as the repository around `folder` configures it, less every way to run a program that the model can edit. */
export async function findGit(folder: string, userEnv: NodeJS.ProcessEnv): Promise<GitAt> {
  const program = await which('git', { nothrow: true, path: userEnv.PATH });
  if (!program) throw new Failure('refused', 'A run needs git. Install it from https://git-scm.com.');
  const env = {
    ...Object.fromEntries(Object.entries(userEnv).filter(([name]) => !LOCATIONS.test(name))),
    GIT_OPTIONAL_LOCKS: '0',
    GIT_TERMINAL_PROMPT: '0',
    LANGUAGE: 'en',
  };
  const plain = gitAt(program, env, QUIET)(folder);
  const [drivers, identity] = await Promise.all([
    plain.attempt(['config', '-z', '--name-only', '--get-regexp', '^(filter|merge)\\..+\\.']),
    plain.attempt(['-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT']),
  ]);
  return gitAt(program, env, [
    ...QUIET,
    ...records(drivers.bytes.toString()).flatMap(disarm),
    ...(identity.ok ? [] : ['user.name=Throughline', 'user.email=throughline@localhost']),
  ]);
}

/** The model can write .gitattributes, and a driver's command can name a script in the worktree. */
function disarm(key: string): string[] {
  const [, section, name = '', field] = /^(\w+)\.(.+)\.(\w+)$/.exec(key) ?? [];
  if (section === 'merge') return field === 'driver' ? [`${key}=false`] : [];
  return NEEDED_FILTERS.includes(name) ? [] : [`${key}=`];
}

function gitAt(program: string, env: NodeJS.ProcessEnv, settings: string[]): GitAt {
  return (top, gitDir) => {
    const options = [
      '--literal-pathspecs',
      ...settings.flatMap((setting) => ['-c', setting]),
      ...(gitDir ? ['--git-dir', gitDir, '--work-tree', top] : []),
    ];

    async function runOnce(args: string[], call: Call): Promise<Answer> {
      const child = spawn(program, [...options, ...args], {
        cwd: top,
        env: { ...env, ...call.env },
        timeout: TIMEOUT_MS,
        // Away from the terminal, Ctrl+C cannot cut a commit short and ssh cannot ask for a passphrase.
        detached: process.platform !== 'win32',
        windowsHide: true,
      });
      child.stdin.on('error', () => undefined).end(call.input);
      const [bytes, complaint] = await Promise.all([buffer(child.stdout), text(child.stderr), once(child, 'close')]);
      return { ok: child.exitCode === 0, bytes, complaint };
    }

    async function attempt(args: string[], call: Call = {}): Promise<Answer> {
      for (let tries = 1; ; tries++) {
        const answer = await runOnce(args, call);
        if (answer.ok || tries === ATTEMPTS || !CONTENTION.test(answer.complaint)) return answer;
        await delay(Math.random() * 50 * 2 ** tries);
      }
    }

    async function git(args: string[], call?: Call): Promise<string> {
      const answer = await attempt(args, call);
      if (!answer.ok) throw gitFailure(args[0] ?? '', answer, 'refused');
      return answer.bytes.toString().replace(/\n$/, '');
    }

    return Object.assign(git, { attempt });
  };
}

export async function commitOf(git: Git, revision: string): Promise<string | undefined> {
  const { ok, bytes } = await git.attempt(['rev-parse', '--verify', '--quiet', `${revision}^{commit}`]);
  return ok ? bytes.toString().trim() : undefined;
}
