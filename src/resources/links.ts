import { withoutPercentEscapes } from '../base/addresses';
import { shorten } from '../base/text';
import { type Domains, permits } from './domains';
import type { Resource } from './submit-resources';

export const MAX_LINKS = 6;
const TITLE_BYTES = 200;
const DESCRIPTION_BYTES = 400;
const TRACKING = /^(utm_.*|gclid|fbclid|msclkid|srsltid)$/i;

export interface Page {
  url: string;
  title: string;
}

function webUrl(address: string): URL | undefined {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : undefined;
}

/** The same for every spelling of one page. Undefined unless the address is a plain http(s) one. */
export function pageKey(address: string): string | undefined {
  const url = webUrl(address);
  if (!url) return undefined;
  const path = withoutPercentEscapes(url.pathname.replace(/\/$/, ''));
  const query = new URLSearchParams([...url.searchParams].filter(([name]) => !TRACKING.test(name)));
  query.sort();
  // Some documentation sites keep the whole route in the fragment.
  const route = /^#[/!]/.test(url.hash) ? url.hash : '';
  return `${url.host.replace(/^www\./, '')}${path}?${query.toString()}${route}`;
}

export function usablePages(pages: Page[], domains: Domains): Page[] {
  return pages.filter((page) => {
    const url = webUrl(page.url);
    return url !== undefined && permits(domains, url);
  });
}

/** Keeps the resources that name one of the pages. Each gets the search's own address, never the model's. */
export function ground(resources: Resource[], pages: Page[]): Resource[] {
  const grounded = new Map<string | undefined, Resource>();
  for (const resource of resources) {
    const key = pageKey(resource.url);
    const page = pages.find(({ url }) => url === resource.url) ?? pages.find(({ url }) => pageKey(url) === key);
    if (!page || grounded.has(key)) continue;
    const url = new URL(page.url);
    grounded.set(key, {
      url: url.href,
      title: tidy(resource.title, TITLE_BYTES) || tidy(page.title, TITLE_BYTES) || url.hostname,
      description: tidy(resource.description, DESCRIPTION_BYTES),
    });
  }
  return [...grounded.values()].slice(0, MAX_LINKS);
}

/** One line with no address in it: Linear would turn an invented one into a link. */
function tidy(text: string, bytes: number): string {
  const line = shorten(text, 10 * bytes)
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ')
    .replace(/<\/?cite\b[^>]*>/g, '')
    .replace(/\[([^[\]]*)\]\([a-z]+:[^)]*\)/gi, '$1')
    .replace(/(?:[a-z]+:\/\/|\bwww\.)\S*[^\s.,;:!?)]/gi, '…');
  return line.trim() === '…' ? '' : shorten(line.trim(), bytes);
}
