import type { IncomingHttpHeaders } from 'node:http';
import type { ErrorReply } from './replies';

export const apiKey = 'sk-ant-stand-in-0000000000000000';

export interface AccessOptions {
  /** False answers the Models API with 404, as some gateways do. */
  modelsApi?: boolean;
  /** Makes the key one that spans workspaces. This is the one that it may use. */
  workspaceId?: string;
  /** Makes it a gateway, which wants exactly these headers in place of the key. `undefined` forbids one. */
  gatewayHeaders?: Record<string, string | undefined>;
}

/** The error for a request that may not be served at all, if it is one. */
export function denyAccess(headers: IncomingHttpHeaders, options: AccessOptions, path: string): ErrorReply | undefined {
  const isKnown = options.gatewayHeaders
    ? Object.entries(options.gatewayHeaders).every(([name, value]) => headers[name] === value)
    : headers.authorization === `Bearer ${apiKey}` || headers['x-api-key'] === apiKey;
  if (!isKnown) return { status: 401 };
  if (options.modelsApi === false && path.startsWith('/v1/models')) return { status: 404 };
  return denyWorkspace(headers['anthropic-workspace-id']?.toString(), options.workspaceId);
}

function denyWorkspace(given: string | undefined, allowed: string | undefined): ErrorReply | undefined {
  if (given === allowed) return undefined;
  if (given === undefined) {
    const message =
      'anthropic-workspace-id is required when authenticating with an identity-linked API key; send the id of the workspace this request acts in.';
    return { status: 400, message };
  }
  return given.startsWith('wrkspc_')
    ? { status: 404, message: `Workspace \`${given}\` not found.` }
    : { status: 400, message: 'anthropic-workspace-id header must be a valid workspace ID.' };
}
