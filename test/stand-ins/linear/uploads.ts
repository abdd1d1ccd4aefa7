import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { serve } from '../http';

type Host = 'uploads' | 'storage';

/** Linear's upload host, which wants a key, and the storage host that it may redirect to, which must not see one. */
export async function startUploads(isAuthorized: (authorization: string | undefined) => boolean) {
  const files = new Map<string, { bytes: Uint8Array; type: string; location?: string }>();
  const expected = new Map<string, { type: string; size: number }>();
  const requests: { host: Host; path: string; authorization: string | undefined }[] = [];

  async function answer(host: Host, request: IncomingMessage, response: ServerResponse) {
    const { url: path = '', headers } = request;
    requests.push({ host, path, authorization: headers.authorization });
    if (request.method === 'PUT') return response.writeHead((await store(host, request)) ? 200 : 403).end();
    const file = files.get(path);
    if (!file) response.writeHead(404).end();
    else if (host === 'uploads' && !isAuthorized(headers.authorization)) response.writeHead(401).end();
    else if (host === 'uploads' && file.location) response.writeHead(302, { location: file.location }).end();
    else response.writeHead(200, { 'content-type': file.type }).end(file.bytes);
  }

  /** A signed address takes only the type, size and headers that it was signed for. */
  async function store(host: Host, request: IncomingMessage) {
    const { url: path = '', headers } = request;
    const { type = '', size } = expected.get(path) ?? {};
    const bytes = await buffer(request);
    const isSigned = headers['content-type'] === type && headers['x-goog-content-length-range'] === `${size},${size}`;
    return host === 'storage' && isSigned && bytes.length === size && files.set(path, { bytes, type });
  }
  const storage = await serve((request, response) => answer('storage', request, response));

  return {
    storage,
    requests,
    answer: (request: IncomingMessage, response: ServerResponse) => answer('uploads', request, response),
    /** The answer to `fileUpload`. */
    expect(origin: string, type: string, size: number) {
      const path = `/uploads/${randomUUID()}`;
      expected.set(path, { type, size });
      const headers = [{ key: 'x-goog-content-length-range', value: `${size},${size}` }];
      return { uploadUrl: storage.url + path, assetUrl: origin + path, headers };
    },
    /** Stores a file and returns its path. With `redirect` it is served from the storage host. */
    add(bytes: Uint8Array, { type = 'image/png', redirect = false } = {}): string {
      const path = `/uploads/${randomUUID()}`;
      files.set(path, { bytes, type, location: redirect ? storage.url + path : undefined });
      return path;
    },
  };
}
