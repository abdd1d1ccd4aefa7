import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { hasCode } from './storage/files';

// Below the ports that systems hand out, one of which any program could be given before ours has started.
const UNASSIGNED = { from: 20_000, below: 32_768 };

/** A port for a program that is yet to start. */
export async function freePort(): Promise<number> {
  const port = randomInt(UNASSIGNED.from, UNASSIGNED.below);
  const server = createServer();
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    if (hasCode(error, 'EADDRINUSE')) return freePort();
    throw error;
  }
  await once(server.close(), 'close');
  return port;
}

async function accepts(host: string, port: number): Promise<boolean> {
  const socket = connect({ port, host });
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Whether something listens on the port, at either of this machine's loopback addresses. */
export async function isListening(port: number): Promise<boolean> {
  return (await accepts('127.0.0.1', port)) || accepts('::1', port);
}
