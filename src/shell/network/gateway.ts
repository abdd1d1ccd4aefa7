import { matchesDomainPatternWithPort } from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js';
import * as parents from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import { createResolvedAddressGuard } from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import * as http from 'node:http';
import { isIP, type Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { connect as connectTls, TLSSocket } from 'node:tls';
import { isLoopback } from '../../base/connections/endpoint';
import type { Denied } from '../types';
import type { Authority } from './authority';
import type { Logins } from './logins';
import { relay } from './relay';

/** What commands may reach, as of the latest one. */
export interface Reach {
  /** Names, `*.` patterns and addresses, each perhaps with a port. `localhost` stands for all of loopback. */
  hosts: readonly string[];
  logins: Logins;
  authority: Authority | undefined;
  /** Some of it can be reached only by a program that is told of a proxy. */
  needsProxy: boolean;
}

/** The only way out of the sandbox. */
export interface Gateway {
  /** Passes a connection on to the place that it was meant for, or refuses it. */
  carry(socket: Socket, host: string, port: number): void;
  /** For programs that are told of a proxy. Nothing listens for it yet. */
  proxy: http.Server;
}

const portOf = ({ port, protocol }: URL): number => Number(port) || (protocol === 'https:' ? 443 : 80);
const bareHost = ({ hostname }: URL): string => parents.stripBrackets(hostname);

const nameOf = (host: string): string =>
  isLoopback(new URL(`http://${isIP(host) === 6 ? `[${host}]` : host}`)) ? 'localhost' : host;

/** Makes the sandbox's only way out, which judges each connection. With a `password`, it serves only those who give it. */
export function createGateway(reach: () => Reach, onDenied: (denied: Denied) => void, password?: string): Gateway {
  const parent = parents.resolveParentProxy();
  let guard: ReturnType<typeof createResolvedAddressGuard> | undefined;
  const meantFor = new WeakMap<Duplex, URL>();

  const patternsFor = (host: string, port: number): string[] =>
    reach().hosts.filter((pattern) => matchesDomainPatternWithPort(nameOf(host), port, pattern));
  const parentFor = (host: string, isHttps: boolean): URL | undefined =>
    parent && !parents.shouldBypassParentProxy(parent, host)
      ? parents.selectParentProxyUrl(parent, { isHttps })
      : undefined;

  function admits(host: string, port: number): boolean {
    if (patternsFor(host, port).length > 0) return true;
    onDenied(nameOf(host) === 'localhost' ? { kind: 'port', name: String(port) } : { kind: 'host', name: host });
    return false;
  }

  function dial(host: string, port: number): Promise<Socket> {
    const through = parentFor(host, true);
    if (through) return parents.connectViaParentProxy(through, host, port);
    // Anyone may own a name under a wildcard, and point it at this machine.
    const isNamed = patternsFor(host, port).some((pattern) => !pattern.startsWith('*'));
    return parents.dialDirect(
      host,
      port,
      isNamed ? undefined : (guard ??= createResolvedAddressGuard()).lookupFor(port),
    );
  }

  const agents = new Map<string, http.Agent>();
  function agentFor(url: URL): http.Agent {
    const host = bareHost(url);
    const secure = (socket: Socket): Socket =>
      url.protocol === 'https:'
        ? connectTls({ socket, host, servername: isIP(host) ? undefined : host, ca: reach().authority?.trusted })
        : socket;
    const createConnection = (_: unknown, done: (error: unknown, socket?: Socket) => void): void =>
      void dial(host, portOf(url)).then((socket) => done(null, secure(socket)), done);
    const agent = agents.get(url.origin) ?? Object.assign(new http.Agent({ keepAlive: true }), { createConnection });
    agents.set(url.origin, agent);
    return agent;
  }

  function forward(request: http.IncomingMessage, response: http.ServerResponse, url: URL): void {
    const { method = 'GET', headers: given } = request;
    const login = given.authorization && reach().logins.unmask(given.authorization, url.origin);
    // Publishing, or making a token, is for the user to do.
    const isDownload = ['GET', 'HEAD'].includes(method) || url.pathname.includes('/-/npm/v1/security/');
    if (login && !isDownload) onDenied({ kind: 'registry_write', name: url.host });
    const headers = {
      ...parents.stripHopByHop(given),
      host: url.host,
      ...(login && isDownload && { authorization: login }),
    };
    const through = url.protocol === 'http:' ? parentFor(bareHost(url), false) : undefined;
    const proxyLogin = through && parents.proxyAuthHeader(through);
    const upstream = http.request({
      method,
      ...(through
        ? { host: bareHost(through), port: portOf(through), path: url.href }
        : { agent: agentFor(url), path: url.pathname + url.search }),
      headers: { ...headers, ...(proxyLogin && { 'proxy-authorization': proxyLogin }) },
    });
    upstream.on('response', (answer) => {
      response.writeHead(answer.statusCode ?? 502, parents.stripHopByHop(answer.headers));
      pipeline(answer, response, () => undefined);
    });
    upstream.on('error', ({ message }) =>
      response.headersSent ? response.destroy() : response.writeHead(502).end(message),
    );
    response.on('close', () => response.writableFinished || upstream.destroy());
    request.pipe(upstream);
  }

  const registry = http.createServer((request, response) => {
    const origin = meantFor.get(request.socket)?.origin;
    if (origin && request.url?.startsWith('/')) forward(request, response, new URL(origin + request.url));
    else response.writeHead(400).end();
  });

  function pass(socket: Socket, host: string, port: number): void {
    const { logins, authority } = reach();
    const url = logins
      .origins()
      .map((origin) => new URL(origin))
      .find((it) => nameOf(bareHost(it)) === nameOf(host) && portOf(it) === port);
    if (!url) return void relay(socket, dial(host, port));
    const secureContext = url.protocol === 'https:' ? authority?.contextFor(bareHost(url)) : undefined;
    const opened = secureContext ? new TLSSocket(socket, { isServer: true, secureContext }) : socket;
    meantFor.set(opened, url);
    registry.emit('connection', opened);
  }

  /** The address that a request to the proxy is for, or else the status that refuses it. */
  function judge({ headers }: http.IncomingMessage, address: string): URL | number {
    const given = Buffer.from(headers['proxy-authorization']?.split(' ')[1] ?? '', 'base64').toString();
    if (password && !given.endsWith(`:${password}`)) return 407;
    const url = URL.canParse(address) ? new URL(address) : undefined;
    return !url?.protocol.startsWith('http') ? 400 : admits(bareHost(url), portOf(url)) ? url : 403;
  }

  const proxy = http.createServer((request, response) => {
    const url = judge(request, request.url ?? '');
    if (url instanceof URL) forward(request, response, url);
    else response.writeHead(url, { 'proxy-authenticate': 'Basic' }).end();
  });
  proxy.on('connect', (request: http.IncomingMessage, socket: Socket, head: Buffer) => {
    socket.on('error', () => undefined);
    const url = judge(request, `http://${request.url ?? ''}`);
    if (!(url instanceof URL)) return void socket.end(`HTTP/1.1 ${url} Refused\r\nProxy-Authenticate: Basic\r\n\r\n`);
    socket.write('HTTP/1.1 200 Connected\r\n\r\n');
    if (head.length > 0) socket.unshift(head);
    pass(socket, bareHost(url), portOf(url));
  });

  return {
    proxy,
    carry(socket, host, port) {
      socket.on('error', () => undefined);
      if (admits(host, port)) pass(socket, host, port);
      else socket.resetAndDestroy();
    },
  };
}
