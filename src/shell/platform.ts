import { type ChildProcess, execFile, execFileSync, spawn, type StdioOptions } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, constants, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants as osConstants } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import which from 'which';
import { signalGroup } from '../base/processes';
import type { DraftKind } from './session/session-protocol';
import type { Shell } from './types';

/** Everything that differs between operating systems. */
export interface Platform {
  language: Shell['language'];
  sandbox: 'bubblewrap' | 'seatbelt' | undefined;
  /** The best kind that the system may have. */
  draftKind: DraftKind;
  sandboxProblem(path: string): Promise<string | undefined>;
  /** Starts a command in a process group of its own. `scratch` is a private folder. */
  launch(command: string, options: LaunchOptions): Launched;
  /** Finds the processes that the child has started by now, and gives a way to signal them all. */
  treeOf(child: ChildProcess): (signal: 'SIGTERM' | 'SIGKILL') => void;
}

interface LaunchOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  scratch: string;
}

export interface Launched {
  child: ChildProcess;
  outputs: Readable[];
}

const run = promisify(execFile);

export function exitCodeOf(code: number | null, signal: NodeJS.Signals | null): number {
  return code ?? 128 + (signal ? osConstants.signals[signal] : 0);
}

/** Starts a program in a process group of its own. With `hasReport`, it can also write to descriptor 3. */
export function launchProgram(
  [program = '', ...args]: string[],
  { cwd, env, scratch }: LaunchOptions,
  hasReport = false,
): Launched {
  // One real pipe keeps the two streams in order. Node's own pipes are sockets, on which `> /dev/stderr` fails.
  const pipe = join(scratch, `output-${randomUUID()}`);
  execFileSync('mkfifo', [pipe]);
  const reader = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(pipe, constants.O_WRONLY);
  rmSync(pipe);
  // A session of its own has no terminal, so a password prompt fails at once.
  const stdio: StdioOptions = ['ignore', writer, writer, hasReport ? 'pipe' : 'ignore'];
  const child = spawn(program, args, { cwd, env, detached: true, stdio });
  closeSync(writer);
  return { child, outputs: [new Socket({ fd: reader, writable: false })] };
}

const posix: Pick<Platform, 'language' | 'draftKind' | 'launch' | 'treeOf'> = {
  language: 'bash',
  draftKind: 'distant_copy',
  launch: (command, options) => launchProgram([which.sync('bash'), '-c', '--', command], options),
  treeOf({ pid, exitCode, signalCode }) {
    if (pid === undefined) return () => undefined;
    const isRunning = exitCode === null && signalCode === null;
    const groups = new Set([pid, ...(isRunning ? groupsBelow(pid) : [])]);
    return (signal) => groups.forEach((group) => signalGroup(group, signal));
  },
};

/** A descendant can leave the command's process group, but only for a new one in which no bystander is. */
function groupsBelow(pid: number): number[] {
  let table: string;
  try {
    table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,pgid='], { encoding: 'utf8' });
  } catch {
    return [];
  }
  const rows = [...table.matchAll(/(\d+) +(\d+) +(\d+)/g)].map((row) => row.slice(1).map(Number));
  const groups = new Map([[pid, pid]]);
  for (const [parent] of groups) {
    for (const [id, ppid, group] of rows) if (ppid === parent && id && group) groups.set(id, group);
  }
  return [...groups.values()];
}

/** Each PATH on which bubblewrap has started. A problem is looked at again, so that mending it needs no restart. */
const hasBubblewrap = new Set<string>();

const linux: Platform = {
  ...posix,
  sandbox: 'bubblewrap',
  draftKind: 'overlay',
  async sandboxProblem(path) {
    if (hasBubblewrap.has(path)) return undefined;
    const [bwrap, nsenter] = ['bwrap', 'nsenter'].map((it) => which.sync(it, { path, nothrow: true }));
    if (!bwrap || !nsenter) return 'To get one, install bubblewrap: sudo apt install bubblewrap util-linux';
    const trial = '--unshare-user --unshare-net --unshare-pid --ro-bind / / --dev /dev --proc /proc true'.split(' ');
    try {
      await run(bwrap, trial, { env: { PATH: path }, timeout: 20_000 });
      hasBubblewrap.add(path);
      return undefined;
    } catch (error) {
      const said = String((error as { stderr?: string }).stderr).trim();
      return (
        `Bubblewrap cannot start here (${said}). To get one, allow unprivileged user namespaces: ` +
        'on Ubuntu with an AppArmor profile for bwrap, in a container through its security options.'
      );
    }
  },
};

const macos: Platform = { ...posix, sandbox: 'seatbelt', sandboxProblem: () => Promise.resolve(undefined) };

const otherUnix: Platform = {
  ...posix,
  sandbox: undefined,
  sandboxProblem: () => Promise.resolve('To get one, open the folder on Linux or macOS.'),
};

const windows: Platform = {
  language: 'cmd.exe',
  draftKind: 'distant_copy',
  sandbox: undefined,
  sandboxProblem: () => Promise.resolve('Windows has none. To get one, open the folder in WSL 2.'),
  launch(command, { cwd, env }) {
    const child = spawn(command.trim(), {
      cwd,
      // Otherwise a git.cmd in the repository would run in place of git.
      env: { ...env, NoDefaultCurrentDirectoryInExePath: '1' },
      shell: true,
      windowsHide: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    return { child, outputs: [child.stdout, child.stderr] };
  },
  treeOf: (child) => () => {
    if (child.pid === undefined || child.exitCode !== null) return;
    execFile('taskkill', ['/pid', String(child.pid), '/t', '/f'], { windowsHide: true }, () => undefined);
  },
};

const PLATFORMS: Partial<Record<NodeJS.Platform, Platform>> = { linux, darwin: macos, win32: windows };

export const platformOf = (name: NodeJS.Platform): Platform => PLATFORMS[name] ?? otherUnix;
