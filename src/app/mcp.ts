import { version } from '../../package.json';
import { createMcpServers, type McpOptions, type McpServers } from '../mcp/servers';
import type { App } from './app';

/** What only a host knows: whom to ask, where to keep secrets, and how long to wait. */
export type McpHost = Pick<McpOptions, 'user' | 'vault' | 'listingMs'>;

export function mcpServersOf({ credentials, dist, setting, store, workspace }: App, host: McpHost): McpServers {
  return createMcpServers({
    ...host,
    settings: () => setting('mcpServers'),
    roots: () => workspace.rootPaths(),
    env: () => credentials.env(),
    network: credentials.network,
    store,
    version,
    dist,
  });
}
