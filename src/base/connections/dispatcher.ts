import * as parents from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import { connect as connectPlainly, isIP, type Socket } from 'node:net';
import { connect as connectTls, createSecureContext, type SecureContext } from 'node:tls';
import { Agent, buildConnector, fetch } from 'undici';
import type { Fetch } from './endpoint';
import { needsFix } from './failures';
import { type Proxies } from './proxies';
import { proxyFor } from './proxy-rules';

// Load this file with import(): it brings undici.

/**
 * Routes each connection by itself, also after a redirect. undici's own proxy agents would send loopback to the proxy,
 * read `example.com` in NO_PROXY without its subdomains, and dial a proxy that hangs up again and again with no pause.
 */
export function routedFetch(proxies: Proxies, certificates: string[]): Fetch {
  const secureContext = createSecureContext({ ca: certificates });
  const connect = buildConnector({ secureContext });

  async function open(target: buildConnector.Options, done: buildConnector.Callback): Promise<void> {
    const url = new URL(`${target.protocol}//${target.host ?? target.hostname}`);
    // Plain http is for loopback only, so it never needs a proxy.
    const proxy = url.protocol === 'https:' ? proxyFor(url, proxies) : undefined;
    connect({ ...target, httpSocket: proxy && (await tunnel(proxy, url, secureContext)) }, done);
  }
  const dispatcher = new Agent({
    connect: (target, done) => void open(target, done).catch((error: unknown) => done(error as Error, null)),
  });
  return (url, init) => (fetch as Fetch)(url, through(dispatcher, init));
}

/** Node's types declare a copy of undici's class, which ours does not count as. */
const through = (dispatcher: unknown, init?: RequestInit): RequestInit => ({
  ...init,
  dispatcher: dispatcher as RequestInit['dispatcher'],
});

function tunnel(proxy: URL, target: URL, secureContext: SecureContext): Promise<Socket> {
  const isSecure = proxy.protocol === 'https:';
  if (!isSecure && proxy.protocol !== 'http:') {
    throw needsFix('proxy', `The proxy at ${proxy.host} is ${proxy.protocol}//. Name an http:// or https:// one.`);
  }
  const host = parents.stripBrackets(proxy.hostname);
  const port = Number(proxy.port) || (isSecure ? 443 : 80);
  const servername = isIP(host) ? undefined : host;
  return parents.openConnectTunnel({
    destHost: target.hostname,
    destPort: Number(target.port) || 443,
    authHeader: parents.proxyAuthHeader(proxy),
    readyEvent: isSecure ? 'secureConnect' : 'connect',
    dial: () => (isSecure ? connectTls({ host, port, servername, secureContext }) : connectPlainly(port, host)),
  });
}

/** The editor's `fetch`, trusting these certificates too. It takes nothing else from the dispatcher that it is given. */
export function hostFetchTrusting(certificates: string[]): Fetch {
  const dispatcher = new Agent({ connect: { ca: certificates } });
  return (url, init) => globalThis.fetch(url, through(dispatcher, init));
}
