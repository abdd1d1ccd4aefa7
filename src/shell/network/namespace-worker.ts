// Keeps a Linux sandbox's network and mounts alive between commands, and opens sockets there for the session outside.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer, Socket } from 'node:net';
import type { Request } from './namespace';

async function answer(id: number, { type, address }: Request): Promise<void> {
  switch (type) {
    case 'listen': {
      const server = createServer((early) => early.destroy()).listen(address);
      await once(server, 'listening');
      process.send?.({ id }, server, {}, () => server.close());
      return;
    }
    case 'bind': {
      const socket = createSocket('udp4').bind(address.port, address.host);
      await once(socket, 'listening');
      process.send?.({ id }, socket, {}, () => socket.close());
      return;
    }
    case 'connect': {
      // Paused, so that a server that speaks first loses nothing before the socket has been handed over.
      const socket = new Socket().pause().connect(address);
      await once(socket, 'connect');
      process.send?.({ id }, socket);
    }
  }
}

process.title = 'throughline-sandbox';
process.on('disconnect', () => process.exit());
process.on('message', ({ id, request }: { id: number; request: Request }) => {
  answer(id, request).catch(() => process.send?.({ id }));
});
process.send?.({ id: 0, pid: process.pid });
