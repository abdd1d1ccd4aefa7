import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { type Address, listeners } from './listeners';
import type { Namespace } from './namespace';

const POLL_MS = 200;
/** Where the runtime's proxies listen inside every sandbox. */
const PROXY_PORTS = [3128, 1080];
const PROXY_WAIT = { times: 500, everyMs: 20 };

/** One side of the sandbox's wall. */
type Side = Pick<Namespace, 'listeners' | 'listen' | 'connect'>;

const machine: Side = {
  listeners,
  async listen(address) {
    const server = createServer().listen(address);
    return once(server, 'listening').then(
      () => server,
      () => undefined,
    );
  },
  async connect(address) {
    const socket = connect(address);
    return once(socket, 'connect').then(
      () => socket,
      () => undefined,
    );
  },
};

const keyOf = ({ host, port }: Address): string => `${host} ${port}`;

/**
 * A Linux sandbox has a loopback of its own. This joins it to the machine's: whatever listens on one side gets a
 * stand-in on the same port of the other. The command's own ports are offered only if `onPorts` is given, so that
 * test runs in several sandboxes can use the same port at once. It lasts as long as the process does.
 */
export function bridgeLoopback(sandbox: Side, onPorts?: (ports: number[]) => void): { ready: Promise<void> } {
  const inSandbox = new Map<string, Server>();
  const onMachine = new Map<string, Server>();
  let announced = '';

  async function update(): Promise<void> {
    if (onPorts) {
      const offered = await mirror(sandbox, inSandbox, machine, onMachine);
      const ports = [...new Set(offered.map(({ port }) => port))].sort((a, b) => a - b);
      if (ports.join() !== announced) onPorts(ports);
      announced = ports.join();
    }
    await mirror(machine, onMachine, sandbox, inSandbox);
  }

  const ready = untilProxiesListen(sandbox).then(update);
  void ready.then(async () => {
    for (;;) await delay(POLL_MS).then(update);
  });
  return { ready };
}

/** The runtime starts them beside the command, whose first request would be refused if it were quicker. */
async function untilProxiesListen(sandbox: Side): Promise<void> {
  for (let tries = 0; tries < PROXY_WAIT.times; tries++) {
    const ports = (await sandbox.listeners()).map(({ port }) => port);
    if (PROXY_PORTS.every((port) => ports.includes(port))) return;
    await delay(PROXY_WAIT.everyMs);
  }
}

/** Gives each real listener of `source` a stand-in on `target`, and returns the addresses that have one. */
async function mirror(
  source: Side,
  sourceStandIns: Map<string, Server>,
  target: Side,
  standIns: Map<string, Server>,
): Promise<Address[]> {
  const real = (await source.listeners()).filter(
    (it) => !sourceStandIns.has(keyOf(it)) && !PROXY_PORTS.includes(it.port),
  );
  const wanted = new Map(real.map((address) => [keyOf(address), address]));
  for (const [key, server] of standIns) {
    if (wanted.has(key)) continue;
    server.close();
    standIns.delete(key);
  }
  for (const [key, address] of wanted) {
    const server = standIns.has(key) ? undefined : await target.listen(address);
    server?.on('connection', (socket) => void relay(socket, source.connect(address))).on('error', () => undefined);
    if (server) standIns.set(key, server);
  }
  return real.filter((address) => standIns.has(keyOf(address)));
}

async function relay(near: Socket, connecting: Promise<Socket | undefined>): Promise<void> {
  const prepare = (socket: Socket): void => {
    socket.allowHalfOpen = true;
    socket.setNoDelay().on('error', () => undefined);
  };
  prepare(near);
  const far = await connecting;
  if (far) prepare(far);
  if (!far || near.destroyed) {
    near.destroy();
    far?.destroy();
    return;
  }
  near.on('error', () => far.destroy()).pipe(far);
  far.on('error', () => near.destroy()).pipe(near);
}
