import { execFile, spawn } from 'node:child_process';
import { Socket as DatagramSocket } from 'node:dgram';
import { once } from 'node:events';
import { Server, Socket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import which from 'which';
import * as z from 'zod';
import { AS_PLAIN_NODE } from '../environment';
import type { Address } from './listeners';

export interface Request {
  type: 'listen' | 'bind' | 'connect';
  address: Address;
}

/**
 * The network and the mounts that a session's commands share on Linux, held by a helper that no command can see.
 * Sockets only ever come out: one that went in could be reconnected to any host.
 */
export interface Namespace {
  pid: number;
  /** Put before a program and its arguments, this runs it there. */
  enter: string[];
  run(...program: string[]): Promise<void>;
  /** These give undefined if the address is taken, or nothing listens there. */
  listen(address: Address): Promise<Server | undefined>;
  bind(address: Address): Promise<DatagramSocket | undefined>;
  connect(address: Address): Promise<Socket | undefined>;
  close(): Promise<void>;
}

const replySchema = z.object({ id: z.number(), pid: z.number().optional() });
const ISOLATION = '--unshare-user --uid 0 --gid 0 --cap-add ALL --unshare-net --dev-bind / / --die-with-parent';

export async function openNamespace(bwrap: string): Promise<Namespace> {
  const helper = [process.execPath, join(__dirname, 'namespace-worker.js')];
  const child = spawn(bwrap, [...ISOLATION.split(' '), ...helper], {
    env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH, ...AS_PLAIN_NODE },
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  const complaint = child.stderr ? text(child.stderr) : '';
  const ended = once(child, 'exit');
  const waiting = new Map<number, (handle?: unknown) => void>();
  let lastId = 0;

  const started = new Promise<number | undefined>((resolve) => {
    child.on('message', (message, handle) => {
      const { id, pid } = replySchema.parse(message);
      resolve(pid);
      waiting.get(id)?.(handle);
    });
  });
  child.on('disconnect', () => waiting.forEach((answer) => answer()));
  const pid = await Promise.race([started, ended.then(() => undefined)]);
  if (pid === undefined) throw new Error(`The sandbox did not start. ${await complaint}`.trim());

  async function ask<Handle>(request: Request, kind: new () => Handle): Promise<Handle | undefined> {
    const id = ++lastId;
    const handle = await new Promise<unknown>((resolve) => {
      waiting.set(id, resolve);
      child.send({ id, request }, (error) => error && resolve(undefined));
    });
    waiting.delete(id);
    return handle instanceof kind ? handle : undefined;
  }

  const nsenter = which.sync('nsenter');
  const joining = ['--target', String(pid), '--user', '--mount', '--net', '--preserve-credentials'];
  return {
    pid,
    enter: [nsenter, ...joining],
    async run(...program) {
      await promisify(execFile)(nsenter, [...joining, ...program]);
    },
    listen: (address) => ask({ type: 'listen', address }, Server),
    bind: (address) => ask({ type: 'bind', address }, DatagramSocket),
    connect: (address) => ask({ type: 'connect', address }, Socket),
    async close() {
      if (child.connected) child.disconnect();
      await ended;
    },
  };
}
