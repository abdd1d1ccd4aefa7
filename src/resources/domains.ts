import { Failure } from '../base/failure';

/** Each is a host, which covers its subdomains, and perhaps a path: `example.com/docs`. */
export interface Domains {
  allowed: string[];
  blocked: string[];
}

/** Takes domains as people type or paste them, and spells them as the search API wants them. */
export function parseDomains(allowed: string[], blocked: string[]): Domains {
  const parse = (entries: string[]): string[] => [...new Set(entries.filter((it) => it.trim()).map(parseDomain))];
  return { allowed: parse(allowed), blocked: parse(blocked) };
}

function parseDomain(entry: string): string {
  const address = `https://${entry.trim().replace(/^(https?:\/\/)?(\*?\.|www\.)?/i, '')}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const domain = url && hostOf(url) + url.pathname.replace(/\/\*?$/, '');
  if (domain && /^[a-z\d_-]+(\.[a-z\d_-]+)*(\/[^*]*)?$/.test(domain)) return domain;
  throw new Failure(
    'refused',
    `“${entry}” is not a domain. In the resources settings, list each one like example.com.`,
  );
}

const hostOf = (url: URL): string => url.hostname.replace(/\.$/, '');

/** The API takes one list or the other. With both set it gets the allowed one, and `permits` applies the rest. */
export function searchScope({ allowed, blocked }: Domains): { allowed_domains?: string[]; blocked_domains?: string[] } {
  if (allowed.length > 0) return { allowed_domains: allowed };
  return blocked.length > 0 ? { blocked_domains: blocked } : {};
}

export function permits({ allowed, blocked }: Domains, url: URL): boolean {
  function covers(domain: string): boolean {
    const scope = new URL(`https://${domain}/`);
    return `.${hostOf(url)}`.endsWith(`.${scope.hostname}`) && `${url.pathname}/`.startsWith(scope.pathname);
  }
  return !blocked.some(covers) && (allowed.length === 0 || allowed.some(covers));
}
