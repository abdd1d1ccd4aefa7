import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { AS_PLAIN_NODE, commandEnv, credentialsIn, type Env, gitHubTokensIn, trustedPath } from './environment';
import { platformOf } from './platform';
import { watchPrintedPorts } from './printed-ports';
import { grantable } from './sandbox/credentials';
import { startSession } from './session/session';
import type { CheckoutSetup, DraftKind, Rules } from './session/session-protocol';
import type { CommandSpec, Process, Session, Shell, Syntax } from './types';

export interface ShellOptions {
  /** The real paths of the folders that commands may change. */
  roots: () => readonly string[];
  /** The folder with the built workers and the wasm files. */
  dist: string;
  /** The user's environment. */
  env: NodeJS.ProcessEnv;
  ownKeys: () => readonly string[];
  /** Besides the package registries. */
  allowedHosts: () => readonly string[];
  /** The files that the user calls secret, besides the usual ones. */
  secretGlobs: () => readonly string[];
  /** Asked as each session opens. */
  checkout?: () => CheckoutSetup;
  platform?: NodeJS.Platform;
  /** The best kind to try. By default, the best that the system has. */
  draftKind?: DraftKind;
}

export function createShell(options: ShellOptions): Shell {
  const platform = platformOf(options.platform ?? process.platform);
  const sessions = new Set<Session>();
  const served = new Map<CommandSpec, number[]>();
  const userEnv = (): Env => commandEnv(options.env, options.ownKeys());

  const rules = (): Rules => ({
    env: userEnv(),
    loginVariables: gitHubTokensIn(options.env),
    hosts: options.allowedHosts().map(hostIn),
    secretGlobs: options.secretGlobs(),
    agentPorts: [...served.values()].flat(),
  });

  function start(session: Session, spec: CommandSpec): Process {
    const onPorts = (ports: number[]): void => {
      served.set(spec, ports);
      spec.onEvent({ type: 'ports', ports });
    };
    const reportsPorts = spec.target !== 'unsandboxed' && platform.sandbox === 'bubblewrap';
    const printed = spec.serves && !reportsPorts ? watchPrintedPorts(onPorts) : undefined;
    const started = session.start({
      ...spec,
      onEvent(event) {
        if (event.type === 'ports') onPorts(event.ports);
        else spec.onEvent(event);
        if (event.type === 'output') printed?.read(event.text);
      },
    });
    void Promise.allSettled([started.exited]).then(() => {
      printed?.stop();
      served.delete(spec);
    });
    return started;
  }

  return {
    language: platform.language,
    sandboxProblem: () => platform.sandboxProblem(trustedPath(options.env, options.roots())),
    parse: async (command) => (platform.language === 'bash' ? parseApart(command, options.dist, userEnv()) : UNREAD),
    grantable: (path, from) => grantable(path, from, options.roots(), userEnv()),
    open() {
      const roots = options.roots();
      const setup = { roots, checkout: options.checkout?.(), draftKind: options.draftKind ?? platform.draftKind };
      const worker = startSession(setup, { dist: options.dist, env: userEnv(), rules });
      const session: Session = {
        ...worker,
        isUsable: () => worker.isUsable() && options.roots().join('\0') === roots.join('\0'),
        start: (spec) => start(worker, spec),
        secretValues: async (target) => [...credentialsIn(options.env), ...(await worker.secretValues(target))],
        close: () => worker.close().finally(() => sessions.delete(session)),
      };
      sessions.add(session);
      return session;
    },
    async close() {
      await Promise.all([...sessions].map((session) => session.close()));
    },
  };
}

const UNREAD: Syntax = { calls: undefined, likelyCalls: [] };

/**
 * After the grammar's first use, V8 spends seconds optimising it, and the process cannot exit until it has. So it is
 * used in a process that can be killed.
 */
function parseApart(command: string, dist: string, env: Env): Promise<Syntax> {
  const worker = spawn(process.execPath, [join(dist, 'syntax-worker.js')], {
    cwd: dist,
    env: { ...env, ...AS_PLAIN_NODE },
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  return new Promise<Syntax>((resolve) => {
    worker.on('message', (syntax: Syntax) => resolve(syntax));
    for (const event of ['error', 'close']) worker.on(event, () => resolve(UNREAD));
    worker.send(command, () => undefined);
  }).finally(() => worker.kill('SIGKILL'));
}

/** People paste whole addresses. */
const hostIn = (entry: string): string => entry.trim().replace(/^\w+:\/\/|\/.*$/g, '');
