// Runs inside a Linux sandbox, as the parent of the command. It opens sockets there for the command worker outside.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, Socket } from 'node:net';
import { listeners } from './listeners';
import type { Request } from './namespace';
import { exitCodeOf } from './platform';

let command: ChildProcess | undefined;

async function answer(id: number, request: Request): Promise<void> {
  switch (request.type) {
    case 'listeners':
      process.send?.({ id, addresses: await listeners() });
      return;
    case 'listen': {
      const server = createServer((early) => early.destroy()).listen(request.address);
      await once(server, 'listening');
      process.send?.({ id }, server, {}, () => server.close());
      return;
    }
    case 'connect': {
      // Paused, so that a server that speaks first loses nothing before the socket has been handed over.
      const socket = new Socket().pause().connect(request.address);
      await once(socket, 'connect');
      process.send?.({ id }, socket);
      return;
    }
    case 'start': {
      await new Promise((resolve) => process.send?.({ id }, undefined, {}, resolve));
      const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined, ...request.env };
      command = spawn('bash', ['-c', '--', request.command], { env, stdio: 'inherit', detached: true });
      command.on('exit', (code, signal) => process.exit(exitCodeOf(code, signal)));
      return;
    }
    case 'interrupt':
      if (command?.pid === undefined) process.exit(1);
      process.kill(-command.pid, 'SIGTERM');
  }
}

// A command such as `pkill node` must not take the sandbox down.
process.title = 'throughline-sandbox';
process.on('disconnect', () => process.exit(1));
process.on('message', ({ id, request }: { id: number; request: Request }) => {
  answer(id, request).catch(() => process.send?.({ id }));
});
