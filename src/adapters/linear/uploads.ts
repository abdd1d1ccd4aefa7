import { isLoopback, SERVICES } from '../../core/endpoint';
import { Failure } from '../../core/failure';
import type { Connection } from './client';
import { connectionFailure, linearFailure } from './failures';

const MAX_MEGABYTES = 20;
const MAX_REDIRECTS = 3;

const UPLOAD_HOST = 'https://uploads.linear.app';

/** A gateway at another address has the key already, and may serve the uploads too. */
export function isUpload(address: string, apiUrl: string): boolean {
  if (!URL.canParse(address)) return false;
  const { origin } = new URL(address);
  return origin === UPLOAD_HOST || (apiUrl !== SERVICES.linear.url && origin === new URL(apiUrl).origin);
}

export async function download(
  address: string,
  { url: apiUrl, authorization, timeoutMs }: Connection,
  signal = new AbortController().signal,
): Promise<Uint8Array> {
  if (!isUpload(address, apiUrl)) throw linearFailure('refused', 'Only images on Linear’s upload host are loaded.');
  const limited = AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]);
  try {
    let url = new URL(address);
    for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
      const headers = hop === 0 ? { authorization } : undefined;
      const response = await fetch(url, { headers, redirect: 'manual', signal: limited });
      if (response.ok && response.body) return await readCapped(response.body);
      await response.body?.cancel();
      const location = response.headers.get('location');
      if (!location) throw linearFailure('unavailable', `Linear did not serve the image (HTTP ${response.status}).`);
      url = new URL(location, url);
      // Only an upload host on this machine may lead to this machine.
      const allowed = isLoopback(url) ? isLoopback(new URL(address)) : url.protocol === 'https:';
      if (!allowed) break;
    }
    throw linearFailure('refused', 'The image redirects to an address that is not loaded.');
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof Failure ? error : connectionFailure(error);
  }
}

async function readCapped(body: AsyncIterable<Uint8Array>): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_MEGABYTES * 2 ** 20) throw linearFailure('too_long', `The image is over ${MAX_MEGABYTES} MB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
