import type { Network } from '../base/connections/network';
import { describeFailure, Failure } from '../base/failure';
import type { Store } from '../base/storage/store';
import { shorten } from '../base/text';
import { createQueue, timeLimit, untilAborted } from '../base/waiting';
import { redactorFor, type Remote, type ServerConfig } from './config';
import type { Connection, McpTool } from './connection';
import { Declined, inputFor, type McpUser, NEEDS_A_TERMINAL, requireApproval } from './consent';
import { type Entry, readEntries } from './entries';
import { type Memory, memoryOf, type Vault, vaultIn } from './memory';
import { fillIn } from './variables';

// A server that the user has just allowed is wanted now, and often has to be downloaded first.
const FIRST_START_MS = 30_000;

export interface McpOptions {
  /** The user's entries by name, read again on each use. */
  settings: () => Record<string, unknown>;
  /** The trusted folders, whose files can list more. */
  roots: () => string[];
  env: () => NodeJS.ProcessEnv;
  store: Store;
  vault?: Vault;
  user?: McpUser;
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
  entry: Entry;
  config: ServerConfig;
  connection: Connection;
  redact: (text: string) => string;
  /** How long the next chat waits for it. */
  waitMs: number;
}

/** The servers in the user's settings and the repository's files. Each starts on first use, and again after it has died. */
export interface McpServers {
  /** `faults` says which of the repository's files could not be read. */
  list(): Promise<{ entries: Entry[]; faults: string[] }>;
  /** These two first ask the user for whatever the server needs: approval, inputs or a sign-in. */
  tools(server: string): Promise<McpTool[]>;
  /** Waits a few seconds at most. A server that needs longer goes on starting, for the next time. */
  toolsSoon(server: string): Promise<McpTool[]>;
  call: Connection['call'];
  /** Stops the server, and drops the user's answer about it, its inputs and its sign-in. */
  forget(server: string): Promise<void>;
  /** Stops the servers whose entries have changed or gone. */
  prune(): Promise<void>;
  close(): Promise<void>;
}

export function createMcpServers(options: McpOptions): McpServers {
  const { store, user, version, dist, network, vault = vaultIn(store), listingMs = 5000, silenceMs = 60_000 } = options;
  const running = new Map<string, Server>();
  /** By entry: what the user has put off, and is not asked again until the host restarts. */
  const putOff = new Map<string, Declined>();
  // The user gets one question at a time, and each only once, however many chats begin.
  const inTurn = createQueue();
  const list: McpServers['list'] = () => readEntries(options.settings(), options.roots());
  const memoryFor = (entry: Entry): Memory => memoryOf(entry, store, vault);

  async function stop(isUnwanted: (entry: Entry) => boolean): Promise<void> {
    const unwanted = [...running.values()].filter(({ entry }) => isUnwanted(entry));
    for (const { entry } of unwanted) running.delete(entry.name);
    await Promise.all(unwanted.map(({ connection }) => connection.close()));
  }
  const stopOthers = (entries: Entry[]): Promise<void> => stop(({ key }) => !entries.some((it) => it.key === key));

  async function entryNamed(name: string): Promise<Entry> {
    const { entries } = await list();
    void stopOthers(entries);
    const entry = entries.find((it) => it.name === name);
    if (entry) return entry;
    throw new Failure('not_found', `There is no MCP server ${name}.`);
  }

  function asking<T>({ key }: Entry, task: () => Promise<T>): Promise<T> {
    return inTurn(async () => {
      try {
        const earlier = putOff.get(key);
        return await (earlier ? Promise.reject(earlier) : task());
      } catch (error) {
        if (error instanceof Declined) putOff.set(key, error);
        throw error;
      }
    });
  }

  async function start(entry: Entry): Promise<Server> {
    const memory = memoryFor(entry);
    const { isNew } = await requireApproval(entry, memory, user);
    const { config, secrets } = await fillIn(entry, options.env(), (input) => inputFor(entry, input, memory, user));
    const learn = (value: string): unknown =>
      secrets.some((it) => it.value === value) || secrets.push({ name: 'access_token', value });
    const authProvider = canSignIn(config)
      ? await (await import('./sign-in')).earlierSignIn(config, memory, learn)
      : undefined;
    const { connect } = await import('./connection');
    const connection = connect(entry.name, config, { version, dist, silenceMs, network, secrets, authProvider });
    const waitMs = Math.max(listingMs, isNew ? FIRST_START_MS : 0);
    const server = { entry, config, connection, redact: redactorFor(config, secrets), waitMs };
    running.set(entry.name, server);
    return server;
  }

  async function serverNamed(name: string): Promise<Server> {
    const entry = await entryNamed(name);
    const alive = (): Server | undefined => {
      const known = running.get(name);
      return known?.entry.key === entry.key && !known.connection.isClosed() ? known : undefined;
    };
    return alive() ?? asking(entry, async () => alive() ?? start(entry));
  }

  async function signInTo(server: Server, config: Remote): Promise<void> {
    const { entry } = server;
    // Another chat has signed in meanwhile.
    if (running.get(entry.name) !== server) return;
    const { signIn } = await import('./sign-in');
    const isDone = await user
      ?.signIn(entry.name, new URL(config.url).host, (browser) =>
        signIn(config, memoryFor(entry), browser, network?.fetch ?? fetch, version),
      )
      .catch((error: unknown) => {
        const cause = shorten(server.redact(describeFailure(error).message), 300).replace(/\.$/, '');
        throw new Failure(
          'unavailable',
          `Signing in to the MCP server ${entry.name} failed. ${cause}. If it takes a key, put that in its headers.`,
        );
      });
    if (!isDone) throw new Declined(entry.name, 'signed in to');
    running.delete(entry.name);
  }

  async function signedIn(name: string, toolsOf: (server: Server) => Promise<McpTool[]>): Promise<McpTool[]> {
    const server = await serverNamed(name);
    try {
      return await toolsOf(server);
    } catch (error) {
      const { kind, message } = describeFailure(error);
      const { config, entry } = server;
      if (kind !== 'unauthorized' || !canSignIn(config)) throw error;
      if (!user) throw new Failure('unavailable', `${message} It may need a sign-in. ${NEEDS_A_TERMINAL}`);
      await asking(entry, () => signInTo(server, config));
      return toolsOf(await serverNamed(name));
    }
  }

  async function toolsSoon(server: Server): Promise<McpTool[]> {
    // A server that hangs holds up one chat, not each of them.
    const deadline = timeLimit(server.waitMs);
    try {
      const tools = await untilAborted(server.connection.tools(), deadline);
      server.waitMs = listingMs;
      return tools;
    } catch (error) {
      if (error !== deadline.reason) throw error;
      server.waitMs = 0;
      throw new Failure('unavailable', `The MCP server ${server.entry.name} is still starting.`);
    }
  }

  return {
    list,
    prune: async () => stopOthers((await list()).entries),
    close: () => stop(() => true),
    tools: (name) => signedIn(name, ({ connection }) => connection.tools()),
    toolsSoon: (name) => signedIn(name, toolsSoon),
    async call(call) {
      const { connection } = await untilAborted(serverNamed(call.server), call.signal);
      await untilAborted(connection.tools(), call.signal);
      return connection.call(call);
    },
    async forget(name) {
      const entry = await entryNamed(name);
      putOff.delete(entry.key);
      await Promise.all([stop(({ key }) => key === entry.key), memoryFor(entry).forget()]);
    },
  };
}

/** A server that is given its credentials needs no other. */
const canSignIn = (config: ServerConfig): config is Remote =>
  'url' in config && !Object.keys(config.headers).some((name) => /^authorization$/i.test(name));
