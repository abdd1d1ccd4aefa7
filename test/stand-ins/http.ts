import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

/** Serves on loopback, by default on a port that the OS picks. Offline keeps the port, so nothing else can take it meanwhile. */
export async function serve(handle: (request: IncomingMessage, response: ServerResponse) => Promise<void>, port = 0) {
  let online = true;
  const server = createServer((request, response) => {
    // Not on connecting: Node 20's fetch can miss the end of its first connection, and then waits out its time limit.
    if (!online) return void request.socket.resetAndDestroy();
    handle(request, response).catch((error) => {
      if (!request.socket.destroyed) console.error('A stand-in failed:', error);
      response.destroy();
    });
  });
  // Closing idle connections would race with a client that reuses one.
  server.keepAliveTimeout = 0;
  await once(server.listen(port, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    goOffline() {
      online = false;
      server.closeAllConnections();
    },
    goOnline() {
      online = true;
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

export function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
