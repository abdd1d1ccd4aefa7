import * as z from 'zod';
import { isLoopback } from '../../core/endpoint';
import type { Client, Connection } from './client';
import { connectionFailure, linearFailure } from './failures';
import { operation } from './operations';

const JPEG = 'image/jpeg';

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
  { url: apiUrl, timeoutMs }: Connection,
  base64: string,
  signal = new AbortController().signal,
): Promise<string> {
  const body = Buffer.from(base64, 'base64');
  const file = { contentType: JPEG, filename: 'screenshot.jpg', size: body.length };
  const { uploadFile } = await write(uploadOperations.fileUpload, file, () => Promise.resolve(undefined), signal);
  const url = new URL(uploadFile.uploadUrl);
  if (isLoopback(url) ? !isLoopback(new URL(apiUrl)) : url.protocol !== 'https:') {
    throw linearFailure('refused', 'Linear named an upload address that is not used.');
  }

  const headers = new Headers({ 'content-type': JPEG, 'cache-control': 'public, max-age=31536000' });
  for (const { key, value } of uploadFile.headers) headers.set(key, value);
  const limited = AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]);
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
