import { describeFailure } from '../failure';
import { bundleOf, trustedCertificates } from './certificates';
import { type Fetch, isLoopback } from './endpoint';
import { diagnose, needsFix } from './failures';
import type { Variables } from './gateway';
import { type Proxies, withScheme } from './proxies';

const PROXY_VARIABLES = ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'];
/** We trust what these name. */
export const AUTHORITY_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE'];
/** Where other programs look for their authorities. */
export const TRUST_VARIABLES = [
  ...AUTHORITY_VARIABLES,
  ...'CURL_CA_BUNDLE REQUESTS_CA_BUNDLE PIP_CERT GIT_SSL_CAINFO CARGO_HTTP_CAINFO DENO_CERT'.split(' '),
];
const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

export const NETWORK_VARIABLES = [...PROXY_VARIABLES.flatMap((it) => [it, it.toLowerCase()]), ...AUTHORITY_VARIABLES];

export interface NetworkSettings {
  variables: Variables;
  /** Comes before the variables. */
  proxy: string;
  /** These two add to the variables. */
  noProxy: readonly string[];
  certificates: string;
  /** Whether the host's own `fetch` finds this proxy, which may be none. The editor's also knows how to log in to it. */
  hostRoutes?: (proxy: string, hasCertificates: boolean) => boolean;
}

/** The way out of a company's network: its proxy and its certificate authorities. */
export interface Network {
  /** A proxy or a certificate that is at fault is named by the error: see `networkFailure`. */
  fetch: Fetch;
  /** The variables that send another program the same way. */
  variables(): Record<string, string>;
}

function proxiesOf({ variables, proxy, noProxy }: NetworkSettings): Proxies {
  const either = (name: string): string => variables(name.toLowerCase()) || variables(name) || '';
  const hosts = [...LOOPBACK, ...noProxy, either('NO_PROXY')].flatMap((it) => it.split(/[\s,]+/)).filter(Boolean);
  // Most programs take * only on its own.
  const list = hosts.includes('*') ? '*' : [...new Set(hosts)].join(',');
  const http = proxy || either('HTTP_PROXY');
  return { https: proxy || either('HTTPS_PROXY') || http, http, noProxy: list };
}

const filesIn = (variables: Variables, names: string[]): string[] => names.flatMap((name) => variables(name) || []);

/** Makes the way out. Settings are read for each request. With no proxy and no certificate, nothing more is loaded. */
export function createNetwork(read: () => NetworkSettings): Network {
  const made = new Map<string, Fetch>();

  /** The SDKs take any other error from `fetch` for being offline. */
  function readForRequest(): NetworkSettings {
    try {
      return read();
    } catch (error) {
      throw needsFix('proxy', describeFailure(error).message);
    }
  }

  async function fetchFor(url: URL, settings: NetworkSettings, proxies: Proxies): Promise<Fetch> {
    const files = filesIn(settings.variables, AUTHORITY_VARIABLES);
    const hasCertificates = Boolean(settings.certificates) || files.length > 0;
    // The editor knows only some of loopback's addresses, and would send plain http for the others to the proxy.
    const byHost = !(proxies.https && isLoopback(url)) && settings.hostRoutes?.(proxies.https, hasCertificates);
    if (!hasCertificates && (byHost || !proxies.https)) return globalThis.fetch;

    const { hostFetchTrusting, routedFetch } = await import('./dispatcher');
    const key = JSON.stringify([byHost, proxies, settings.certificates, files]);
    const trusted = (): string[] => trustedCertificates(settings.certificates, files);
    const send = made.get(key) ?? (byHost ? hostFetchTrusting(trusted()) : routedFetch(proxies, trusted()));
    made.set(key, send);
    return send;
  }

  return {
    async fetch(address, init) {
      const [url, settings] = [new URL(address), readForRequest()];
      const proxies = proxiesOf(settings);
      const proxy = proxies.https ? (await import('./proxy-rules')).proxyFor(url, proxies) : undefined;
      const send = await fetchFor(url, settings, proxies);
      try {
        return await send(url, init);
      } catch (error) {
        const failure = init?.signal?.aborted ? undefined : diagnose(error, url, proxy);
        // The user may mend the file and try again.
        if (failure?.info.fix === 'certificate') made.clear();
        throw failure ?? error;
      }
    },
    variables() {
      const settings = read();
      const { variables, certificates } = settings;
      const { https, http, noProxy } = proxiesOf(settings);
      const proxies = Object.entries(
        https ? { HTTPS_PROXY: withScheme(https), HTTP_PROXY: withScheme(http), NO_PROXY: noProxy } : {},
      );
      const bundle = certificates && bundleOf(trustedCertificates(certificates, filesIn(variables, TRUST_VARIABLES)));
      const all = [
        ...proxies.flatMap(([name, value]) => [name, name.toLowerCase()].map((it): [string, string] => [it, value])),
        ...TRUST_VARIABLES.map((name): [string, string] => [name, bundle || (variables(name) ?? '')]),
      ];
      return Object.fromEntries(all.filter(([, value]) => value));
    },
  };
}
