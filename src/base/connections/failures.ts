import { Failure, type FailureInfo, type Service } from '../failure';
import { SERVICES } from './services';

// A fault that only the user can mend is `unauthorized`: nothing retries it, runs pause, and unsent writes are kept.

/** Something between us and the server is at fault. Whoever made the request knows which service it was for. */
class NetworkFailure extends Failure {}

export function needsFix(fix: FailureInfo['fix'], message: string): NetworkFailure {
  return new NetworkFailure('unauthorized', message, { fix });
}

function chainOf(error: unknown): (Error & { code?: unknown })[] {
  const chain: Error[] = [];
  for (let link = error; link instanceof Error && !chain.includes(link); link = link.cause) chain.push(link);
  return chain;
}

/** The fault of a proxy or a certificate behind an error, however a library has wrapped it. */
export function networkFailure(error: unknown, service?: Service): Failure | undefined {
  const found = chainOf(error).find((link) => link instanceof NetworkFailure);
  return found && new Failure(found.info.kind, found.message, { service, fix: found.info.fix });
}

/** The failure for a 403 that is not in the service's own format, and so comes from a proxy or a gateway. */
export function blockedOnTheWay(service: Service): Failure {
  const message = `A proxy or gateway on the way to ${SERVICES[service].name} blocked the request (HTTP 403). Ask its owner to allow it.`;
  return new Failure('unauthorized', message, { service, fix: 'proxy' });
}

const UNTRUSTED = /^(UNABLE_TO_(GET_ISSUER|VERIFY)_|(DEPTH_ZERO_)?SELF_SIGNED_|CERT_(UNTRUSTED|SIGNATURE)|INVALID_CA)/;
const INVALID = /^(CERT_|ERR_TLS_CERT_|INVALID_PURPOSE|PATH_LENGTH_EXCEEDED|HOSTNAME_MISMATCH)/;
// The editor's undici and the sandbox runtime have the status only in their messages.
const TUNNEL_STATUS = /Proxy (?:response \(|refused CONNECT: HTTP\S+ )(\d{3})/;

/** Why `fetch` failed, if it is more than being offline. A proxy's login is never part of the message. */
export function diagnose(error: unknown, { host }: URL, proxy: URL | undefined): NetworkFailure | undefined {
  const chain = chainOf(error);
  const known = chain.find((link) => link instanceof NetworkFailure);
  if (known) return known;
  const withCode = (pattern: RegExp): Error | undefined => chain.find(({ code }) => pattern.test(String(code)));
  const owner = proxy?.protocol === 'https:' ? `${host}, or of the proxy at ${proxy.host},` : host;

  const untrusted = withCode(UNTRUSTED);
  if (untrusted) {
    // Newer versions of Node add advice of their own.
    const [cause] = untrusted.message.split(';');
    const fix = 'name its file in the setting throughline.network.certificates, or in NODE_EXTRA_CA_CERTS';
    const message = `The certificate of ${owner} is not trusted (${cause}). If your company has its own authority, ${fix}.`;
    return needsFix('certificate', message);
  }
  const invalid = withCode(INVALID);
  if (invalid) {
    const fix = 'Check the address and this machine’s clock, or tell whoever runs that server.';
    return needsFix('certificate', `The certificate of ${owner} is not valid (${invalid.message}). ${fix}`);
  }

  // The editor can find a proxy in the system's settings, whose address we are not told.
  const named = proxy ? `The proxy at ${proxy.host}` : 'Your proxy';
  const where = 'HTTPS_PROXY or your proxy setting';
  const status = Number(TUNNEL_STATUS.exec(chain.map(({ message }) => message).join())?.[1]);
  if (status === 407) {
    const fix = 'Give it in HTTPS_PROXY, as http://USER:PASSWORD@HOST:PORT';
    return needsFix('proxy', `${named} ${proxy?.username ? 'rejected your' : 'wants a'} login (HTTP 407). ${fix}.`);
  }
  if (status >= 500 || status === 408 || status === 429) {
    return new NetworkFailure('unavailable', `${named} could not reach ${host} (HTTP ${status}).`);
  }
  if (status) {
    const fix = 'Ask its owner to allow that host, or list it in NO_PROXY.';
    return needsFix('proxy', `${named} refused to connect to ${host} (HTTP ${status}). ${fix}`);
  }
  if (!proxy || !(error instanceof TypeError)) return undefined;
  if (withCode(/^ECONNREFUSED$/)) return needsFix('proxy', `${named} refused the connection. Check ${where}.`);
  const message = `${host} cannot be reached through the proxy at ${proxy.host}. Check your network, and ${where}.`;
  return new NetworkFailure('offline', message, { fix: 'proxy' });
}
