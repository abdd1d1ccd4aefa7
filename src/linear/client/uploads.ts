import * as z from 'zod';
import { isLoopback } from '../../base/connections/endpoint';
import { SERVICES } from '../../base/connections/services';
import { Failure } from '../../base/failure';
import { timeLimit } from '../../base/waiting';
import type { Client, Connection } from './client';
import { connectionFailure, linearFailure } from './failures';
import { operation } from './operations';

const MAX_MEGABYTES = 20;
const MAX_REDIRECTS = 3;
const JPEG = 'image/jpeg';

const UPLOAD_HOST = 'https://uploads.linear.app';

/** Whether an image is fetched from here with the key: Linear's upload host, or a gateway that has the key anyway. */
export function isUpload(address: string, apiUrl: string): boolean {
  if (!URL.canParse(address)) return false;
  const { origin } = new URL(address);
  return origin === UPLOAD_HOST || (apiUrl !== SERVICES.linear.url && origin === new URL(apiUrl).origin);
}

/** Whether to follow an address that a server gave: https only, and to loopback only from loopback. */
function mayLeadTo(from: string, to: URL): boolean {
  return isLoopback(to) ? isLoopback(new URL(from)) : to.protocol === 'https:';
}

export async function download(
  address: string,
  { url: apiUrl, authorization, timeoutMs, fetch }: Connection,
  signal = new AbortController().signal,
): Promise<Uint8Array> {
  if (!isUpload(address, apiUrl)) throw linearFailure('refused', 'Only images on Linear’s upload host are loaded.');
  const header = await authorization.header();
  const limited = AbortSignal.any([signal, timeLimit(timeoutMs)]);
  try {
    let url = new URL(address);
    for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
      const headers = hop === 0 ? { authorization: header } : undefined;
      const response = await fetch(url, { headers, redirect: 'manual', signal: limited });
      if (response.ok && response.body) return await readCapped(response.body);
      await response.body?.cancel();
      const location = response.headers.get('location');
      if (!location) throw linearFailure('unavailable', `Linear did not serve the image (HTTP ${response.status}).`);
      url = new URL(location, url);
      if (!mayLeadTo(address, url)) break;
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

export const uploadOperations = {
  fileUpload: operation(
    `mutation ($contentType: String!, $filename: String!, $size: Int!) {
      result: fileUpload(contentType: $contentType, filename: $filename, size: $size) {
        uploadFile { uploadUrl assetUrl headers { key value } }
      }
    }`,
    z.object({
      uploadFile: z.object({
        uploadUrl: z.url(),
        assetUrl: z.url(),
        headers: z.array(z.object({ key: z.string(), value: z.string() })),
      }),
    }),
  ),
};

/** Linear hands out a signed address to put the file at. The key is not sent there. */
export async function uploadJpeg(
  write: Client['write'],
  { url: apiUrl, timeoutMs, fetch }: Connection,
  base64: string,
  signal = new AbortController().signal,
): Promise<string> {
  const body = Buffer.from(base64, 'base64');
  const file = { contentType: JPEG, filename: 'screenshot.jpg', size: body.length };
  const { uploadFile } = await write(uploadOperations.fileUpload, file, () => Promise.resolve(undefined), signal);
  const url = new URL(uploadFile.uploadUrl);
  if (!mayLeadTo(apiUrl, url)) {
    throw linearFailure('refused', 'Linear named an upload address that is not used.');
  }

  const headers = new Headers({ 'content-type': JPEG, 'cache-control': 'public, max-age=31536000' });
  for (const { key, value } of uploadFile.headers) headers.set(key, value);
  const limited = AbortSignal.any([signal, timeLimit(timeoutMs)]);
  const response = await fetch(url, { method: 'PUT', headers, body, redirect: 'manual', signal: limited }).catch(
    (error: unknown) => {
      signal.throwIfAborted();
      throw connectionFailure(error);
    },
  );
  await response.body?.cancel();
  if (!response.ok) throw linearFailure('unavailable', `Linear did not take the image (HTTP ${response.status}).`);
  return uploadFile.assetUrl;
}
