import { createMitmCA, disposeMitmCA, generateCa } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-ca.js';
import { mintLeafCert } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-leaf.js';
import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { type AddressInfo, connect, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import * as tls from 'node:tls';
import { tempFolder } from '../support/temp';

interface ProxyRules {
  /** `user:password`. */
  login?: string;
  /** Answers every CONNECT with this status, or cuts the connection. */
  refuse?: number | 'hang-up';
}

/**
 * A company's network on loopback: its own certificate authority, TLS in front of plain servers, and a proxy. The proxy
 * reaches only the hosts that were published, whose names no name server knows.
 */
export async function startCompany() {
  const { certPem, keyPem } = generateCa({ cn: 'Example Corp' });
  const authority = createMitmCA({ caCertPem: certPem, caKeyPem: keyPem });
  const servers: Server[] = [];
  const sockets = new Set<Socket>();
  const ports = new Map<string, number>();

  function certificateFor(name: string) {
    const leaf = mintLeafCert(authority, name);
    return { cert: leaf.certPem, key: leaf.keyPem };
  }

  async function listen(server: Server) {
    servers.push(server.on('connection', (socket) => sockets.add(socket)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  }

  function relay(socket: Socket, port: number) {
    const upstream = connect(port, '127.0.0.1').on('error', () => socket.destroy());
    socket.on('error', () => {}).on('close', () => upstream.destroy());
    socket.pipe(upstream).pipe(socket);
  }

  function tunnel({ url = '', headers }: http.IncomingMessage, socket: Socket) {
    const host = url.replace(/:\d+$/, '');
    const { login, refuse } = company.rules;
    const port = ports.get(host);
    company.tunnels.push(host);
    socket.on('error', () => {});
    if (refuse === 'hang-up') return void socket.destroy();
    const isLoggedIn = !login || headers['proxy-authorization'] === `Basic ${Buffer.from(login).toString('base64')}`;
    const status = refuse ?? (!isLoggedIn ? 407 : port ? 200 : 403);
    if (status !== 200) return void socket.end(`HTTP/1.1 ${status} No\r\nContent-Length: 0\r\n\r\n`);
    socket.write('HTTP/1.1 200 Connected\r\n\r\n');
    relay(socket, port!);
  }

  const refuse = (_, response: http.ServerResponse) => response.writeHead(403).end();
  const company = {
    proxy: `http://127.0.0.1:${await listen(http.createServer(refuse).on('connect', tunnel))}`,
    /** The same proxy, itself behind TLS. */
    secureProxy: async () =>
      `https://localhost:${await listen(https.createServer(certificateFor('localhost'), refuse).on('connect', tunnel))}`,
    certificate: certPem,
    certificateFile: join(tempFolder({ 'company.pem': certPem }), 'company.pem'),
    rules: {} as ProxyRules,
    /** The host of each CONNECT. */
    tunnels: [] as string[],
    /** Serves `plainUrl` over https as `host`, and gives its new address. Only localhost is reached with no proxy. */
    async publish(host: string, plainUrl: string, certifiedAs = host) {
      const { port: plain, pathname } = new URL(plainUrl);
      const port = await listen(
        tls.createServer(certificateFor(certifiedAs), (socket) => relay(socket, Number(plain))),
      );
      ports.set(host, port);
      return `https://${host}${host === 'localhost' ? `:${port}` : ''}${pathname.replace(/^\/$/, '')}`;
    },
    reset() {
      company.rules = {};
      company.tunnels.length = 0;
      for (const socket of sockets) socket.destroy();
    },
    async close() {
      company.reset();
      await Promise.all([disposeMitmCA(authority), ...servers.map((server) => once(server.close(), 'close'))]);
    },
  };
  return company;
}

export type Company = Awaited<ReturnType<typeof startCompany>>;
