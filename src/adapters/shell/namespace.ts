import type { ChildProcess } from 'node:child_process';
import { Server, Socket } from 'node:net';
import * as z from 'zod';
import type { Env } from './environment';
import { type Address, addressSchema } from './listeners';

export type Request =
  | { type: 'listeners' }
  | { type: 'listen' | 'connect'; address: Address }
  | { type: 'start'; command: string; env: Env }
  | { type: 'interrupt' };

/**
 * A way into a sandbox's network, through the helper that runs there. Sockets only ever come out: one that went in
 * could be reconnected to any host.
 */
export interface Namespace {
  listeners(): Promise<Address[]>;
  /** Undefined if the address is taken. */
  listen(address: Address): Promise<Server | undefined>;
  connect(address: Address): Promise<Socket | undefined>;
  /** False if the sandbox never came up. */
  start(command: string, env: Env): Promise<boolean>;
  interrupt(): void;
}

const replySchema = z.object({ id: z.number(), addresses: z.array(addressSchema).optional() });

interface Answer {
  addresses?: Address[];
  handle?: unknown;
}

export function connectNamespace(child: ChildProcess): Namespace {
  const waiting = new Map<number, (answer: Answer | undefined) => void>();
  let lastId = 0;

  child.on('message', (message, handle) => {
    const reply = replySchema.safeParse(message).data;
    if (reply) waiting.get(reply.id)?.({ ...reply, handle });
  });
  child.on('disconnect', () => waiting.forEach((answer) => answer(undefined)));

  async function ask(request: Request): Promise<Answer | undefined> {
    const id = ++lastId;
    const answer = await new Promise<Answer | undefined>((resolve) => {
      waiting.set(id, resolve);
      child.send({ id, request }, (error) => error && resolve(undefined));
    });
    waiting.delete(id);
    return answer;
  }

  return {
    listeners: async () => (await ask({ type: 'listeners' }))?.addresses ?? [],
    async listen(address) {
      const handle = (await ask({ type: 'listen', address }))?.handle;
      return handle instanceof Server ? handle : undefined;
    },
    async connect(address) {
      const handle = (await ask({ type: 'connect', address }))?.handle;
      return handle instanceof Socket ? handle : undefined;
    },
    start: async (command, env) => (await ask({ type: 'start', command, env })) !== undefined,
    interrupt: () => void ask({ type: 'interrupt' }),
  };
}
