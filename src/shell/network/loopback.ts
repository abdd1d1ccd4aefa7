import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { createQueue } from '../../base/waiting';
import type { Gateway } from './gateway';
import { type Address, type Listener, listeners, openInSandbox } from './listeners';
import type { Namespace } from './namespace';
import { relay } from './relay';

/** Reading the kernel's table of sockets takes milliseconds, so that is done often only while a server may appear. */
const POLL_MS = { serving: 200, otherwise: 1_000 };

/** A command whose ports are offered to the machine. Those of others are not, so that test runs can share a port. */
export interface Serving {
  /** Its sandbox's first process. */
  pid: number | undefined;
  onPorts(ports: number[]): void;
}

interface Loopback {
  /** Keeps both sides up to date from now on. Call the result when the command has ended. */
  join(serving: Serving | undefined): Promise<() => Promise<void>>;
}

type StandIns = Map<string, Server>;

const keyOf = ({ host, port }: Address): string => `${host} ${port}`;

/**
 * A Linux sandbox has a loopback of its own. Each of the machine's servers gets a stand-in there, so that its port is
 * taken as in the user's shell, and the gateway can name it when it refuses. The agent's servers get one on the machine.
 */
export function bridgeLoopback(namespace: Namespace, gateway: Gateway): Loopback {
  const inSandbox: StandIns = new Map();
  const onMachine: StandIns = new Map();
  const servers = new Map<Serving, { announced: string }>();
  const owners = new Map<string, Serving | undefined>();
  const inTurn = createQueue();
  let commands = 0;
  let timer: NodeJS.Timeout | undefined;

  function ownerOf({ socket }: Listener): Serving | undefined {
    if (!owners.has(socket))
      owners.set(
        socket,
        [...servers.keys()].find(({ pid }) => pid && openInSandbox(pid).has(socket)),
      );
    const owner = owners.get(socket);
    return owner && servers.has(owner) ? owner : undefined;
  }

  async function offer(): Promise<void> {
    const found = servers.size > 0 ? await listeners(namespace.pid) : [];
    const own = found.filter((it) => !inSandbox.has(keyOf(it)) && ownerOf(it));
    await mirror(own, onMachine, listenOnMachine, (socket, address) => void relay(socket, namespace.connect(address)));
    for (const [serving, state] of servers) {
      const offered = own.filter((it) => ownerOf(it) === serving && onMachine.has(keyOf(it)));
      const ports = [...new Set(offered.map(({ port }) => port))].sort((a, b) => a - b);
      if (ports.join() !== state.announced) serving.onPorts(ports);
      state.announced = ports.join();
    }
  }

  async function standIn(): Promise<void> {
    const users = (await listeners('self')).filter((it) => !onMachine.has(keyOf(it)));
    const listen = (address: Address): Promise<Server | undefined> => namespace.listen(address);
    await mirror(users, inSandbox, listen, (socket, { host, port }) => gateway.carry(socket, host, port));
  }

  function schedule(): void {
    clearInterval(timer);
    const everyMs = servers.size > 0 ? POLL_MS.serving : POLL_MS.otherwise;
    if (commands > 0) timer = setInterval(() => void inTurn(() => offer().then(standIn)), everyMs);
  }

  return {
    async join(serving) {
      if (serving) servers.set(serving, { announced: '' });
      commands++;
      schedule();
      await inTurn(standIn);
      return async () => {
        const wasServing = serving && servers.delete(serving);
        commands--;
        schedule();
        if (wasServing) await inTurn(offer);
      };
    },
  };
}

function listenOnMachine(address: Address): Promise<Server | undefined> {
  const server = createServer().listen(address);
  return once(server, 'listening').then(
    () => server,
    () => undefined,
  );
}

/** Makes `standIns` listen at just the `wanted` addresses, as far as those are free. */
async function mirror(
  wanted: Address[],
  standIns: StandIns,
  listen: (address: Address) => Promise<Server | undefined>,
  onConnection: (socket: Socket, address: Address) => void,
): Promise<void> {
  const byKey = new Map(wanted.map(({ host, port }) => [keyOf({ host, port }), { host, port }]));
  for (const [key, server] of standIns) {
    if (byKey.has(key)) continue;
    server.close();
    standIns.delete(key);
  }
  for (const [key, address] of byKey) {
    const server = standIns.has(key) ? undefined : await listen(address);
    server?.on('connection', (socket) => onConnection(socket, address)).on('error', () => undefined);
    if (server) standIns.set(key, server);
  }
}
