import {
  resolveParentProxy,
  shouldBypassParentProxy,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import { needsFix } from './failures';
import { type Proxies, withScheme } from './proxies';

/** The proxy for an address. The rules are the sandbox's own, so a host is reached in the same way from both. */
export function proxyFor({ hostname }: URL, { https, noProxy }: Proxies): URL | undefined {
  // Only its list of exceptions is used, since it passes over a proxy that it cannot read.
  const exceptions = https ? resolveParentProxy({ https: 'http://unused', noProxy }) : undefined;
  if (!exceptions || shouldBypassParentProxy(exceptions, hostname)) return undefined;
  const address = withScheme(https);
  if (URL.canParse(address)) return new URL(address);
  const fix = 'Write http://HOST:PORT, with any # / ? or @ in a password percent-encoded.';
  throw needsFix('proxy', `HTTPS_PROXY or your proxy setting does not hold an address. ${fix}`);
}
