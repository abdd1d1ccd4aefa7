import { defaultConnectionHandler, Socks5Server } from '@pondwader/socks5-server';
import { once } from 'node:events';
import { type AddressInfo, createServer, Socket } from 'node:net';

// A SOCKS5 proxy that is the browser's only way off this machine. It judges connections and not a page's requests, so
// it also covers redirects, popups, frames, workers, WebSockets and the browser's own traffic.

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
  const socks = new Socks5Server()
    .setRulesetValidator(({ destAddress, destPort }) => admits(origins, `${destAddress}:${destPort}`))
    .setConnectionHandler((connection, sendStatus) => {
      const server = defaultConnectionHandler(connection, sendStatus);
      // The library would leave the browser waiting on a connection that the server has reset.
      if (server instanceof Socket) server.once('error', () => connection.socket.destroy());
    });

  // The library's own listener tells neither its port nor its connections.
  const sockets = new Set<Socket>();
  const gate = createServer({ noDelay: true }, (client) => {
    sockets.add(client.once('close', () => sockets.delete(client)));
    socks._handleConnection(client);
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
