import type { Network } from '../base/connections/network';
import { Failure } from '../base/failure';
import { timeLimit, untilAborted } from '../base/waiting';
import { isDisabled, parseServerConfig } from './config';
import type { Connection, McpTool } from './connection';

interface McpOptions {
  /** The user's entries by name, read again on each use. */
  settings: () => Record<string, unknown>;
  /** Ours, which servers are told. */
  version: string;
  /** The folder with the built workers. */
  dist: string;
  /** The user's proxy and certificates. */
  network?: Network;
  /** How long a new chat waits for a server's tools. */
  listingMs?: number;
  /** How long a server may take over a request without reporting progress. */
  silenceMs?: number;
}

interface Server {
  /** Its settings when it started, as JSON. */
  entry: string;
  connection: Connection;
  hasKeptWaiting: boolean;
}

/** The servers in the user's settings. Each starts on first use, and again after it has died. */
export interface McpServers {
  names(): string[];
  tools(server: string): Promise<McpTool[]>;
  /** Waits a few seconds at most. A server that needs longer goes on starting, for the next time. */
  toolsSoon(server: string): Promise<McpTool[]>;
  call: Connection['call'];
  /** Stops the servers whose entries have changed or gone. */
  prune(): Promise<void>;
  close(): Promise<void>;
}

export function createMcpServers(options: McpOptions): McpServers {
  const { settings, version, dist, network, listingMs = 5000, silenceMs = 60_000 } = options;
  const running = new Map<string, Server>();
  const names = (): string[] => Object.entries(settings()).flatMap(([name, entry]) => (isDisabled(entry) ? [] : name));

  async function stop(isUnwanted: (name: string, entry: string) => boolean): Promise<void> {
    const unwanted = [...running].filter(([name, { entry }]) => isUnwanted(name, entry));
    for (const [name] of unwanted) running.delete(name);
    await Promise.all(unwanted.map(([, { connection }]) => connection.close()));
  }
  const prune = (): Promise<void> => stop((name, entry) => JSON.stringify(settings()[name]) !== entry);

  async function serverNamed(name: string): Promise<Server> {
    const { connect } = await import('./connection');
    void prune();
    const known = running.get(name);
    if (known && !known.connection.isClosed()) return known;
    const entry = settings()[name];
    const connection = connect(name, parseServerConfig(name, entry), { version, dist, silenceMs, network });
    const server = { entry: JSON.stringify(entry), connection, hasKeptWaiting: false };
    running.set(name, server);
    return server;
  }

  return {
    names,
    prune,
    close: () => stop(() => true),
    tools: async (name) => (await serverNamed(name)).connection.tools(),
    async toolsSoon(name) {
      const server = await serverNamed(name);
      // A server that hangs holds up one chat, not each of them.
      const deadline = timeLimit(server.hasKeptWaiting ? 0 : listingMs);
      try {
        const tools = await untilAborted(server.connection.tools(), deadline);
        server.hasKeptWaiting = false;
        return tools;
      } catch (error) {
        if (error !== deadline.reason) throw error;
        server.hasKeptWaiting = true;
        throw new Failure('unavailable', `The MCP server ${name} is still starting.`);
      }
    },
    async call(call) {
      const { connection } = await serverNamed(call.server);
      await untilAborted(connection.tools(), call.signal);
      return connection.call(call);
    },
  };
}
