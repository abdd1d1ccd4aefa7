import { once } from 'node:events';
import { connect } from 'node:net';

async function accepts(host: string, port: number): Promise<boolean> {
  const socket = connect({ port, host });
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** On either of this machine's loopback addresses. */
export async function isListening(port: number): Promise<boolean> {
  return (await accepts('127.0.0.1', port)) || accepts('::1', port);
}
