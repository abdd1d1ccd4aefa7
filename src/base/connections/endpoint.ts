import { Failure, type Service } from '../failure';
import { SERVICES } from './services';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

export interface Endpoint {
  key: string;
  url: string;
  /** For a gateway, and the workspace id. The names are in lower case. */
  headers?: Record<string, string>;
  /** Goes through the user's proxy, and trusts their certificates. */
  fetch?: Fetch;
}

export function isLoopback({ hostname }: URL): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || /^127(\.\d+){3}$/.test(hostname);
}

/** A key never travels unencrypted beyond this machine. */
export function isSafeAddress(address: string): boolean {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url));
}

/** The first address that is set, else the service's own. */
export function serviceUrl(service: Service, ...candidates: (string | undefined)[]): string {
  const address = candidates.map((candidate) => candidate?.trim()).find(Boolean) ?? SERVICES[service].url;
  if (isSafeAddress(address)) return address;
  const { name, urlVariable } = SERVICES[service];
  const message = `The address for ${name} must be https, or http on this machine. Check your settings and ${urlVariable}.`;
  throw new Failure('refused', message, { service });
}

/** A key as people paste it: with spaces, quotes, "Bearer" or its variable's name around it. */
export function cleanKey(pasted: string): string {
  return pasted
    .trim()
    .replace(/^(export\s+)?[A-Z_]+_(KEY|TOKEN)\s*=\s*/, '')
    .replace(/^["']|["']$/g, '')
    .replace(/^Bearer\s+/i, '');
}

/** Whether a key can go in a header. The error for one that cannot would quote it. */
export function isWellFormedKey(key: string): boolean {
  return /^[\x21-\x7e]+$/.test(key);
}
