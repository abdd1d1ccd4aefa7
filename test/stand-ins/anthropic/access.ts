import type { IncomingHttpHeaders } from 'node:http';
import type { ErrorReply } from './replies';

export const apiKey = 'sk-ant-stand-in-0000000000000000';

export interface AccessOptions {
  /** False answers the Models API with 404, as some gateways do. */
  modelsApi?: boolean;
}

/** The error for a request that may not be served at all, if it is one. */
export function denyAccess(headers: IncomingHttpHeaders, options: AccessOptions, path: string): ErrorReply | undefined {
  if (headers.authorization !== `Bearer ${apiKey}` && headers['x-api-key'] !== apiKey) return { status: 401 };
  return options.modelsApi === false && path.startsWith('/v1/models') ? { status: 404 } : undefined;
}
