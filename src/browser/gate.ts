import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

// A SOCKS5 proxy that is the browser's only way off this machine. Judging connections, not a page's requests, leaves
// nothing to enumerate: redirects, popups, frames, workers, WebSockets and the browser's own traffic all come here.

const NO_AUTHENTICATION = Buffer.of(5, 0);
const CONNECT_BY_NAME = Buffer.of(5, 1, 0, 3);
const reply = (code: number): Buffer => Buffer.of(5, code, 0, 1, 0, 0, 0, 0, 0, 0);
const [GRANTED, NOT_ALLOWED, UNREACHABLE] = [reply(0), reply(2), reply(4)];

export interface Gate {
  /** The browser's arguments that send it through the gate, and keep it from looking up names by itself. */
  flags: string[];
  close(): void;
}

function hostAndPort({ hostname, port, protocol }: URL): string {
  return `${hostname.replace(/^\[|\]$/g, '')}:${port || (/^(https|wss):$/.test(protocol) ? 443 : 80)}`;
}

const admits = (origins: ReadonlySet<string>, place: string): boolean =>
  [...origins].some((origin) => hostAndPort(new URL(origin)) === place);

export const isAdmitted = (origins: ReadonlySet<string>, url: URL): boolean => admits(origins, hostAndPort(url));

export async function openGate(origins: ReadonlySet<string>): Promise<Gate> {
  const sockets = new Set<Socket>();

  function track(socket: Socket): Socket {
    sockets.add(socket);
    return socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
  }

  function answer(client: Socket, request: Buffer): void {
    const isWhole = request.subarray(0, 4).equals(CONNECT_BY_NAME) && request.length === 7 + (request[4] ?? 0);
    const host = request.subarray(5, -2).toString();
    const port = isWhole ? request.readUInt16BE(request.length - 2) : 0;
    if (!isWhole || !admits(origins, `${host}:${port}`)) return void client.end(NOT_ALLOWED);

    const refuse = (): void => void client.end(UNREACHABLE);
    const server = track(connect({ host, port })).once('error', refuse);
    client.once('close', () => server.destroy());
    server.once('connect', () => {
      server.off('error', refuse).once('error', () => client.destroy());
      client.write(GRANTED);
      client.pipe(server).pipe(client);
    });
  }

  const gate = createServer((client) => {
    track(client).once('data', () => {
      client.once('data', (request) => answer(client, request)).write(NO_AUTHENTICATION);
    });
  });
  await once(gate.listen(0, '127.0.0.1'), 'listening');

  return {
    flags: [
      `--proxy-server=socks5://127.0.0.1:${(gate.address() as AddressInfo).port}`,
      // <-loopback> drops the built-in exceptions, which include link-local addresses.
      '--proxy-bypass-list=<-loopback>;localhost;*.localhost;127.0.0.0/8;[::1]',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.*, EXCLUDE ::1',
      '--webrtc-ip-handling-policy=disable_non_proxied_udp',
      '--disable-quic',
    ],
    close() {
      gate.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
