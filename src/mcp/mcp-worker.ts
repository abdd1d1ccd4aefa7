// Stands between the host and a server's program. Many servers go on running when their input ends, and a window that
// closes has no time to stop them. This process outlives it for long enough to end the server and what that started.
import { spawn } from 'node:child_process';
import { signalGroup } from '../base/processes';
import type { Program } from './config';

const GRACE_MS = 1000;

const { command, args, env } = JSON.parse(process.env.THROUGHLINE_SERVER ?? '') as Program;
const server = spawn(command, args, { env, detached: true, stdio: ['pipe', 'inherit', 'inherit'] });

function signal(name: NodeJS.Signals): void {
  if (server.pid !== undefined) signalGroup(server.pid, name);
}

function stop(): void {
  server.stdin.end();
  setTimeout(signal, GRACE_MS, 'SIGTERM');
  setTimeout(signal, 2 * GRACE_MS, 'SIGKILL');
}

function leave(): void {
  signal('SIGKILL');
  process.exit();
}

process.title = 'throughline-mcp';
server.on('exit', leave).on('error', ({ message }) => process.stderr.write(message, leave));
server.stdin.on('error', () => undefined);
// Not piped: the end of the input has to be seen even if the server has stopped reading.
process.stdin.on('data', (bytes) => server.stdin.write(bytes));
process.stdin.on('end', stop).on('error', stop);
process.on('SIGTERM', stop);
// These come from the terminal, and whether they end the host is for the host to say.
for (const name of ['SIGINT', 'SIGHUP']) process.on(name, () => undefined);
