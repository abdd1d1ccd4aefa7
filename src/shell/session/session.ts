import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { compiledCodeFolder } from '../../base/compiled-code';
import { Failure } from '../../base/failure';
import type { SecretValue } from '../../base/redaction/redaction';
import { AS_PLAIN_NODE, type Env, trustedPath } from '../environment';
import type { DraftChange, Exit, Laid, Session } from '../types';
import type { FromWorker, Request, Rules, SessionSetup, Tell, ToWorker } from './session-protocol';

interface Pending {
  resolve(result: unknown): void;
  reject(error: Error): void;
  onEvent: Tell | undefined;
}

interface WorkerOptions {
  dist: string;
  env: Env;
  rules: () => Rules;
}

/**
 * A session lives in a process of its own, which outlives a killed host for long enough to end the commands and remove
 * the draft. It starts once, so that later commands cost next to nothing.
 */
export function startSession(setup: SessionSetup, { dist, env, rules }: WorkerOptions): Session {
  const worker = spawn(process.execPath, [join(dist, 'session-worker.js')], {
    cwd: dist,
    env: { ...env, PATH: trustedPath(env, setup.roots), ...AS_PLAIN_NODE, NODE_COMPILE_CACHE: compiledCodeFolder() },
    detached: true,
    windowsHide: true,
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  const pending = new Map<number, Pending>();
  let lastId = 0;
  let complaint = '';
  let isOpen = true;

  const send = (message: SessionSetup | ToWorker | 'close'): void => void worker.send(message, () => undefined);
  const failure = (cause: string): Failure => new Failure('unavailable', `The command could not run. ${cause}`);
  const gone = (): Failure => failure(`The process that watched it ended. ${complaint}`.trim());

  worker.stderr?.setEncoding('utf8').on('data', (text: string) => (complaint = (complaint + text).slice(-1000)));
  worker.on('message', (message: FromWorker) => {
    const waiting = pending.get(message.id);
    if ('event' in message) return waiting?.onEvent?.(message.event);
    pending.delete(message.id);
    if ('error' in message) waiting?.reject(failure(message.error));
    else waiting?.resolve(message.result);
  });
  const ended = new Promise<void>((resolve) => {
    worker.on('error', (error) => resolve(void (complaint = error.message))).on('close', () => resolve());
  }).then(() => {
    isOpen = false;
    for (const waiting of pending.values()) waiting.reject(gone());
  });
  send(setup);

  function ask<Result>(request: Request, onEvent?: Tell): { id: number; result: Promise<Result> } {
    const id = ++lastId;
    const result = new Promise<unknown>((resolve, reject) => {
      if (!isOpen) return reject(gone());
      pending.set(id, { resolve, reject, onEvent });
      send({ id, request, rules: rules() });
    });
    return { id, result: result as Promise<Result> };
  }

  return {
    isUsable: () => isOpen,
    start({ onEvent, ...command }) {
      const { id, result: exited } = ask<Exit>({ type: 'run', command }, onEvent);
      return {
        exited,
        async stop() {
          send({ id, stop: true });
          await Promise.allSettled([exited]);
        },
      };
    },
    collect: () => ask<DraftChange[]>({ type: 'collect' }).result,
    lay: (files, openings) => ask<Laid>({ type: 'lay', files, openings }).result,
    // Once it has ended, it has nothing to add to the values that it gave before.
    secretValues: (target) =>
      ask<SecretValue[]>({ type: 'secretValues', target }).result.catch((error: unknown) =>
        isOpen ? Promise.reject(error as Error) : [],
      ),
    close() {
      isOpen = false;
      send('close');
      return ended;
    },
  };
}
