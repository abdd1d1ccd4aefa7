import { type ChildProcess, execFileSync, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { eventually } from './eventually';

const windows = process.platform === 'win32';
const cleanUps: (() => void)[] = [];

/** Runs `cleanUp` when this process ends, also on Ctrl+C. The last one added runs first. */
export function atExit(cleanUp: () => void) {
  if (cleanUps.unshift(cleanUp) > 1) return;
  process.on('exit', () => cleanUps.forEach((run) => run()));
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  }
}

function allProcesses() {
  const query = 'Get-CimInstance Win32_Process | % { $_.ProcessId, $_.ParentProcessId, $_.CommandLine -join [char]32 }';
  const [program, args] = windows
    ? ['powershell', ['-NoProfile', '-Command', query]]
    : ['ps', ['-A', '-ww', '-o', 'pid=,ppid=,args=']];
  const table = execFileSync(program, args, { encoding: 'utf8', maxBuffer: Infinity });
  return [...table.matchAll(/^\s*(\d+)\s+(\d+) (.*)$/gm)].map(([, pid, parent, command = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
}

export function descendantsOf(pid: number) {
  const all = allProcesses();
  const found = all.filter(({ parent }) => parent === pid);
  for (const child of found) found.push(...all.filter((one) => one.parent === child.pid && !found.includes(one)));
  return found;
}

export function kill(pid: number) {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

const isRunning = (child: ChildProcess) => child.pid !== undefined && child.exitCode === null && !child.signalCode;

function killTree(child: ChildProcess) {
  if (isRunning(child)) [child.pid!, ...descendantsOf(child.pid!).map(({ pid }) => pid)].forEach(kill);
}

/** Windows starts a batch file, such as code.cmd, only through its shell. */
function spawnProgram([program = '', ...args]: string[], options: SpawnOptions) {
  if (!/\.(cmd|bat)$/i.test(program)) return spawn(program, args, options);
  return spawn([program, ...args].map((word) => `"${word}"`).join(' '), { ...options, shell: true });
}

/** Starts a program that ends, with all that it started, on `stop()` or when this process ends. */
export function startProcess(command: string[], env: NodeJS.ProcessEnv) {
  // In a group of its own, Ctrl+C cannot end it before its descendants have been found.
  const child = spawnProgram(command, { env, detached: !windows, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = new Promise<void>((resolve) => child.once('exit', () => resolve()).once('error', () => resolve()));
  let output = '';
  let closed = false;
  child.on('close', () => (closed = true));
  child.on('error', (error) => (output += error.message));
  for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', (text) => (output += text));
  atExit(() => killTree(child));

  return {
    pid: child.pid!,
    output: () => output,
    /** Waits for the program to print `pattern`, and gives the first group. */
    async printed(pattern: RegExp) {
      await eventually(() => pattern.test(output) || closed, 120_000).catch(() => {});
      const found = pattern.exec(output)?.[1];
      if (found === undefined) throw new Error(`${command[0]} did not start. It printed:\n${output}`);
      return found;
    },
    /** Waits for the program to end by itself. */
    async finished() {
      await exited;
      if (child.exitCode !== 0) throw new Error(`${command[0]} ended unexpectedly. It printed:\n${output}`);
    },
    async stop() {
      killTree(child);
      await exited;
    },
  };
}

export type StartedProcess = ReturnType<typeof startProcess>;

/** Runs a program to its end. Its output goes to the terminal, or with `quiet`, into the error if it fails. */
export async function run(command: string[], { quiet = false, ...options }: SpawnOptions & { quiet?: boolean } = {}) {
  const child = spawnProgram(command, { stdio: quiet ? ['ignore', 'pipe', 'pipe'] : 'inherit', ...options });
  atExit(() => child.kill());
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', (text) => (output += text));
  const [code, signal] = await once(child, 'close');
  if (code !== 0)
    throw new Error(`${command.join(' ')} failed with ${signal ?? `exit code ${code}`}.\n${output}`.trim());
}
