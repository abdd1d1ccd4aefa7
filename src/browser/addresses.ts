import { isLoopback } from '../base/connections/endpoint';

/** Chromium sends every name under .localhost to this machine. */
export function isLocal(url: URL): boolean {
  return isLoopback(url) || url.hostname.endsWith('.localhost');
}

/** An http(s) address as people type it. Undefined for any other, such as `file:` and `chrome:`. */
export function webAddress(text: string): URL | undefined {
  const typed = text.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(typed);
  const address = hasScheme ? typed : `http://${typed}`;
  if (/^[/\\.]/.test(typed) || !URL.canParse(address)) return undefined;
  const url = new URL(address);
  // Servers print these as the address that they listen on.
  if (url.hostname === '0.0.0.0' || url.hostname === '[::]') url.hostname = 'localhost';
  if (!hasScheme && !isLocal(url)) url.protocol = 'https:';
  return url.protocol === 'http:' || url.protocol === 'https:' ? url : undefined;
}
