import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { serve } from '../http';

type Host = 'uploads' | 'storage';

/** Linear's upload host, which wants a key, and the storage host that it may redirect to, which must not see one. */
export async function startUploads(isAuthorized: (authorization: string | undefined) => boolean) {
  const files = new Map<string, { bytes: Uint8Array; type: string; location?: string }>();
  const requests: { host: Host; path: string; authorization: string | undefined }[] = [];

  async function answer(host: Host, request: IncomingMessage, response: ServerResponse) {
    const { url: path = '', headers } = request;
    requests.push({ host, path, authorization: headers.authorization });
    const file = files.get(path);
    if (!file) response.writeHead(404).end();
    else if (host === 'uploads' && !isAuthorized(headers.authorization)) response.writeHead(401).end();
    else if (host === 'uploads' && file.location) response.writeHead(302, { location: file.location }).end();
    else response.writeHead(200, { 'content-type': file.type }).end(file.bytes);
  }
  const storage = await serve((request, response) => answer('storage', request, response));

  return {
    storage,
    requests,
    answer: (request: IncomingMessage, response: ServerResponse) => answer('uploads', request, response),
    /** Stores a file and returns its path. With `redirect` it is served from the storage host. */
    add(bytes: Uint8Array, { type = 'image/png', redirect = false } = {}): string {
      const path = `/uploads/${randomUUID()}`;
      files.set(path, { bytes, type, location: redirect ? storage.url + path : undefined });
      return path;
    },
  };
}
