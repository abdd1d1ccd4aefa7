import {
  matchesDomainPattern,
  splitDomainPatternPort,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js';
import { decode, encode, type Packet } from 'dns-packet';
import { hostname } from 'node:os';
import { readText } from '../../base/storage/read-text';
import type { Denied } from '../types';
import type { Gateway } from './gateway';
import type { Namespace } from './namespace';
import { linesOf } from './registries';

const SERVER = '127.53.0.1';
const WEB_PORTS = [80, 443];
const MAX_NAMES = 60_000;
const [RECURSION_AVAILABLE, NO_SUCH_NAME] = [0x180, 3];

export const RESOLV_CONF = `nameserver ${SERVER}\n`;

/** The sandbox's /etc/hosts: the machine's own, less the names that would bypass our name server and be unreachable. */
export function hostsFile(): string {
  const local = linesOf(readText('/etc/hosts')).filter((line) => /^\s*(127\.|::1\s)/.test(line));
  return ['127.0.0.1 localhost', ...local, `127.0.0.1 ${hostname()}`, ''].join('\n');
}

/**
 * The sandbox's name server. An allowed host gets a loopback address of its own, which leads to the gateway. So programs
 * need not know of a proxy, and test suites meet no proxy variables that the user's shell lacks. No query leaves.
 */
export async function serveNames(
  namespace: Namespace,
  gateway: Gateway,
  hosts: () => readonly string[],
  onDenied: (denied: Denied) => void,
): Promise<void> {
  const addresses = new Map<string, string>();
  const doors = new Map<string, Promise<unknown>>();

  async function open(name: string, host: string, port: number): Promise<void> {
    const server = await namespace.listen({ host, port });
    server?.on('connection', (socket) => gateway.carry(socket, name, port)).on('error', () => undefined);
  }

  async function addressOf(name: string): Promise<string | undefined> {
    if (/(^|\.)localhost$/.test(name)) return '127.0.0.1';
    const rules = hosts()
      .map(splitDomainPatternPort)
      .filter(({ hostPattern }) => matchesDomainPattern(name, hostPattern));
    if (rules.length === 0 || addresses.size >= MAX_NAMES) return undefined;
    const number = addresses.size + 1;
    const host = addresses.get(name) ?? `127.54.${number >> 8}.${number & 255}`;
    addresses.set(name, host);
    for (const port of rules.flatMap((rule) => rule.port ?? WEB_PORTS)) {
      const key = `${host}:${port}`;
      if (!doors.has(key)) doors.set(key, open(name, host, port));
      await doors.get(key);
    }
    return host;
  }

  async function answer(query: Buffer): Promise<Buffer> {
    const { id, questions = [] } = decode(query);
    const { name = '', type } = questions[0] ?? {};
    const data = await addressOf(name.toLowerCase());
    if (!data && type === 'A' && /^[\w-]+(\.[\w-]+)+$/.test(name)) onDenied({ kind: 'host', name });
    const answers: Packet['answers'] = data && type === 'A' ? [{ type, name, data, ttl: 1 }] : [];
    return encode({ type: 'response', id, flags: RECURSION_AVAILABLE | (data ? 0 : NO_SUCH_NAME), questions, answers });
  }

  const socket = await namespace.bind({ host: SERVER, port: 53 });
  socket?.on('error', () => undefined);
  socket?.on('message', (query, { port, address }) => {
    answer(query).then(
      (reply) => socket.send(reply, port, address),
      () => undefined,
    );
  });
}
