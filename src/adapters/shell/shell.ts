import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure } from '../../core/failure';
import type { SecretValue } from '../../core/secrets/redaction';
import type { CommandSpec, Invocation, Process, Shell } from '../../core/shell';
import { PRIVATE_FOLDER } from '../files';
import { commandEnv, credentialsIn, trustedPath } from './environment';
import { savedLogins } from './logins';
import type { Order, WorkerMessage } from './orders';
import { platformOf } from './platform';
import { watchPrintedPorts } from './printed-ports';

export interface ShellOptions {
  /** The real paths of the folders that commands may change. */
  roots: () => readonly string[];
  /** The folder with the built workers and the wasm files. */
  dist: string;
  /** The user's environment. */
  env: NodeJS.ProcessEnv;
  ownKeys: () => readonly string[];
  /** Besides this machine and the package registries. */
  allowedHosts: () => readonly string[];
  /** Whether git commands may stage and commit. Git's configuration and hooks are read-only either way. */
  git: 'writable' | 'read-only';
  platform?: NodeJS.Platform;
}

/** Tests, builds and install scripts run code that nobody has read, and have no need to write in the git directory. */
const MAY_CHANGE_GIT = /(?<![\w.-])git\s|\b(npm|pnpm|yarn) version\b/;

const AS_PLAIN_NODE = { NODE_OPTIONS: '', ELECTRON_RUN_AS_NODE: '1' };

export function createShell(options: ShellOptions): Shell {
  const platform = platformOf(options.platform ?? process.platform);
  const running = new Set<Process>();
  let secretValues: SecretValue[] = [];
  let hasSandbox = false;
  let temp: string | undefined;

  function tempFolder(): string {
    temp ??= realpathSync.native(mkdtempSync(join(options.env.TMPDIR ?? tmpdir(), 'throughline-')));
    // The system clears out old temporary folders, also under a window that is still open.
    mkdirSync(temp, { recursive: true, mode: PRIVATE_FOLDER });
    return temp;
  }

  return {
    language: platform.language,
    async sandboxProblem() {
      // A problem is looked at again each time, so that installing what is missing needs no restart.
      const problem = hasSandbox ? undefined : await platform.sandboxProblem(trustedPath(options.env, options.roots()));
      hasSandbox = problem === undefined;
      return problem;
    },
    parse: async (command) => (platform.language === 'bash' ? parseApart(command, options) : undefined),
    secretValues: () => secretValues,
    start(spec) {
      const { command, folder, sandbox, serves } = spec;
      const roots = options.roots();
      const env = commandEnv(options.env, options.ownKeys());
      secretValues = [...credentialsIn(options.env), ...savedLogins(env, roots)];
      const order: Order = {
        command,
        folder,
        env,
        extraEnv: spec.env ?? {},
        sandbox: sandbox && {
          ...sandbox,
          roots,
          temp: tempFolder(),
          hosts: options.allowedHosts().map(hostIn),
          git: MAY_CHANGE_GIT.test(command) ? options.git : 'read-only',
          serves,
        },
      };
      const reportsPorts = sandbox !== undefined && platform.sandbox === 'bubblewrap';
      const printed =
        serves && !reportsPorts ? watchPrintedPorts((ports) => spec.onEvent({ type: 'ports', ports })) : undefined;
      const started = startWorker(order, options, (event) => {
        spec.onEvent(event);
        if (event.type === 'output') printed?.read(event.text);
      });
      running.add(started);
      void Promise.allSettled([started.exited]).then(() => {
        printed?.stop();
        running.delete(started);
      });
      return started;
    },
    async close() {
      await Promise.all([...running].map((it) => it.stop()));
      if (temp) await rm(temp, { recursive: true, force: true });
    },
  };
}

/**
 * After the grammar's first use, V8 spends seconds optimising it, and the process cannot exit until it has. So it is
 * used in a process that can be killed.
 */
function parseApart(command: string, { dist, env, ownKeys }: ShellOptions): Promise<Invocation[] | undefined> {
  const worker = spawn(process.execPath, [join(dist, 'syntax-worker.js')], {
    cwd: dist,
    env: { ...commandEnv(env, ownKeys()), ...AS_PLAIN_NODE },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  return new Promise<Invocation[] | undefined>((resolve) => {
    // A word that is not known arrives as null.
    worker.on('message', ({ calls }: { calls?: (string | null)[][] }) =>
      resolve(calls?.map((call) => call.map((word) => word ?? undefined))),
    );
    for (const event of ['error', 'close']) worker.on(event, () => resolve(undefined));
    worker.send(command, () => undefined);
  }).finally(() => worker.kill('SIGKILL'));
}

/** People paste whole addresses. */
const hostIn = (entry: string): string => entry.trim().replace(/^\w+:\/\/|\/.*$/g, '');

/**
 * Each command gets a process of its own to watch over it. That process outlives a killed host for long enough to end
 * the command, and keeps the sandbox runtime's global state apart from that of other commands.
 */
function startWorker(order: Order, { dist, roots }: ShellOptions, onEvent: CommandSpec['onEvent']): Process {
  const worker = spawn(process.execPath, [join(dist, 'command-worker.js')], {
    cwd: dist,
    env: { ...order.env, PATH: trustedPath(order.env, roots()), ...AS_PLAIN_NODE },
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  let ending: WorkerMessage | undefined;
  let complaint = '';
  const tell = (message: Order | 'stop'): void => void worker.send(message, () => undefined);

  worker.stdout?.setEncoding('utf8').on('data', (text: string) => onEvent({ type: 'output', text }));
  worker.stderr?.setEncoding('utf8').on('data', (text: string) => (complaint = (complaint + text).slice(-1000)));
  worker.on('message', (message: WorkerMessage) => {
    if (message.type === 'exited' || message.type === 'failed') ending = message;
    else onEvent(message);
  });
  tell(order);

  const exited = new Promise<number>((resolve, reject) => {
    const fail = (cause: string): void => reject(new Failure('unavailable', `The command could not run. ${cause}`));
    worker.on('error', (error) => fail(error.message));
    worker.on('close', () => {
      // A worker that was killed has not ended its own helpers.
      if (!ending) platformOf(process.platform).treeOf(worker)('SIGKILL');
      if (ending?.type === 'exited') resolve(ending.code);
      else fail(ending?.type === 'failed' ? ending.message : `The process that watched it ended. ${complaint}`);
    });
  });

  return {
    exited,
    async stop() {
      tell('stop');
      await Promise.allSettled([exited]);
    },
  };
}
