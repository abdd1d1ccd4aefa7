import { type OAuthClientProvider, UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SseError } from '@modelcontextprotocol/sdk/client/sse.js';
import { getDefaultEnvironment, StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  CallToolResultSchema,
  ErrorCode,
  McpError,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { join, resolve } from 'node:path';
import which from 'which';
import type { InputBlock } from '../agent/model';
import type { Fetch } from '../base/connections/endpoint';
import { networkFailure } from '../base/connections/failures';
import type { Network } from '../base/connections/network';
import { describeFailure, Failure } from '../base/failure';
import type { SecretValue } from '../base/redaction/redaction';
import { hasCode } from '../base/storage/files';
import { shorten } from '../base/text';
import { type Program, redactorFor, type ServerConfig, withNetwork } from './config';
import { toBlocks } from './content';
import { toolPageSchema } from './listing';
import { remoteTransport } from './remote';

// Load this file with import(): it brings the MCP SDK.

const MAX_MESSAGE_BYTES = 10_000_000;
const MAX_TOOL_PAGES = 20;
const MAX_CALL_MS = 600_000;
const FLOOD = { messages: 10_000, withinMs: 60_000 };

export interface McpTool {
  /** Empty if the server gave none. */
  name: string;
  description?: string;
  /** Whatever the server sent. */
  inputSchema?: unknown;
}

interface McpCall {
  server: string;
  tool: string;
  input: Record<string, unknown>;
  signal: AbortSignal;
  onProgress(text: string): void;
}

export interface Connection {
  isClosed(): boolean;
  /** The first call starts the server. */
  tools(): Promise<McpTool[]>;
  call: (call: McpCall) => Promise<{ content: InputBlock[]; isError: boolean }>;
  close(): Promise<void>;
}

interface ConnectionOptions {
  version: string;
  dist: string;
  silenceMs: number;
  network: Network | undefined;
  /** Hidden in what the server says, besides those in its settings. More can be added later. */
  secrets: SecretValue[];
  authProvider?: OAuthClientProvider;
}

export function connect(
  name: string,
  given: ServerConfig,
  { version, dist, silenceMs, network, secrets, authProvider }: ConnectionOptions,
): Connection {
  const config = 'url' in given ? given : withNetwork(given, network?.variables() ?? {});
  const client = new Client({ name: 'throughline', version });
  const redact = (text: string): string => redactorFor(config, secrets)(text);
  let log = '';
  let isClosed = false;
  let closedBecause: string | undefined;
  let waiting = 0;
  let started: Promise<void> | undefined;
  let listing: Promise<McpTool[]> | undefined;

  function close(because?: string): Promise<void> {
    isClosed = true;
    closedBecause ??= because;
    // A server that ignores the request to leave gets a few seconds, and is not listened to meanwhile.
    transport.onmessage = undefined;
    return transport.close();
  }

  const transport =
    'url' in config
      ? remoteTransport(
          config,
          cappedFetch(network?.fetch ?? fetch, () => void close('sent more than 10 MB at once')),
          authProvider,
        )
      : startProgram(supervised(config, dist), (text) => (log = (log + text).slice(-10_000)));

  let burst = { since: 0, messages: 0 };
  function count(): void {
    if (Date.now() - burst.since > FLOOD.withinMs) burst = { since: Date.now(), messages: 0 };
    if (++burst.messages === FLOOD.messages) void close('sent a flood of messages and was disconnected');
  }
  transport.onmessage = count;
  transport.onerror = (error) => {
    count();
    if (error.message.startsWith('ReadBuffer exceeded')) closedBecause ??= 'sent more than 10 MB at once';
    // The SDK would leave the calls on a broken stream to time out.
    if (error.message.startsWith('SSE stream disconnected') && waiting > 0) void close('broke off its answer');
  };
  client.onclose = () => (isClosed = true);
  client.setNotificationHandler(ToolListChangedNotificationSchema, () => void (listing = undefined));

  function explain(error: unknown): Failure {
    const lastWords = isClosed && log.trim() ? ` It last wrote: ${redact(log).trim().slice(-400)}` : '';
    const cause = shorten(redact(closedBecause ?? causeOf(error, config, silenceMs)), 2000);
    return new Failure(
      statusOf(error) === 401 ? 'unauthorized' : 'unavailable',
      `The MCP server ${name} ${cause}.${lastWords}`,
    );
  }

  async function list(): Promise<McpTool[]> {
    await (started ??= client.connect(transport, { timeout: silenceMs }));
    const tools: McpTool[] = [];
    let cursor: string | undefined;
    for (let page = 0; page < MAX_TOOL_PAGES && client.getServerCapabilities()?.tools; page++) {
      const result = await client.request({ method: 'tools/list', params: { cursor } }, toolPageSchema, {
        timeout: silenceMs,
      });
      tools.push(...result.tools.filter(({ execution }) => execution?.taskSupport !== 'required'));
      cursor = result.nextCursor;
      if (!cursor) break;
    }
    return tools;
  }

  const tools = (): Promise<McpTool[]> =>
    (listing ??= list().catch((error: unknown) => {
      void close();
      throw explain(error);
    }));

  return {
    isClosed: () => isClosed,
    tools,
    close: () => close('was stopped'),
    async call(call) {
      waiting++;
      try {
        const request = { method: 'tools/call', params: { name: call.tool, arguments: call.input } } as const;
        const result = await client.request(request, CallToolResultSchema, {
          // The SDK never removes its listener, and would cancel this call again at the end of the run.
          signal: AbortSignal.any([call.signal]),
          timeout: silenceMs,
          maxTotalTimeout: MAX_CALL_MS,
          resetTimeoutOnProgress: true,
          onprogress: ({ message, progress, total }) =>
            call.onProgress(redact(message ?? (total ? `${progress} of ${total}` : String(progress)))),
        });
        return { content: await toBlocks(result, redact), isError: result.isError ?? false };
      } catch (error) {
        // After an HTTP fault the session may be gone, so the next call starts a new one.
        if (statusOf(error) !== undefined || error instanceof TypeError || networkFailure(error)) void close();
        throw explain(error);
      } finally {
        waiting--;
      }
    },
  };
}

/** Windows ends a program's children with it. A program that is missing is left for the SDK to report. */
function supervised(program: Program, dist: string): Program {
  const env = { ...getDefaultEnvironment(), ...program.env };
  const command = program.command.includes('/') ? resolve(program.cwd ?? '', program.command) : program.command;
  if (process.platform === 'win32' || !which.sync(command, { path: env.PATH, nothrow: true })) return program;
  return {
    command: process.execPath,
    cwd: program.cwd,
    args: [join(dist, 'mcp-worker.js')],
    env: { ELECTRON_RUN_AS_NODE: '1', THROUGHLINE_SERVER: JSON.stringify({ ...program, env }) },
  };
}

/** The SDK passes on only PATH, HOME and the like. */
function startProgram(config: Program, onLog: (text: string) => void): Transport {
  const transport = new StdioClientTransport({
    ...config,
    stderr: 'pipe',
    maxBufferSize: MAX_MESSAGE_BYTES,
  });
  transport.stderr?.on('data', (chunk) => onLog(String(chunk)));
  return transport;
}

function cappedFetch(fetch: Fetch, onExcess: () => void): Fetch {
  return async (url, init) => {
    const response = await fetch(url, init);
    if (!response.ok || !response.body) return response;
    const isEventStream = response.headers.get('content-type')?.includes('text/event-stream');
    let bytes = 0;
    const meter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        bytes += chunk.length;
        if (bytes > MAX_MESSAGE_BYTES) onExcess();
        else stream.enqueue(chunk);
        // One stream can carry many messages, each of which ends with a blank line.
        if (isEventStream && ['\n\n', '\n\r\n'].some((end) => Buffer.from(chunk).includes(end))) bytes = 0;
      },
    });
    return new Response(response.body.pipeThrough(meter), response);
  };
}

function statusOf(error: unknown): number | undefined {
  if (error instanceof UnauthorizedError) return 401;
  return error instanceof StreamableHTTPError || error instanceof SseError ? error.code : undefined;
}

function causeOf(error: unknown, config: ServerConfig, silenceMs: number): string {
  const code: unknown = error instanceof McpError ? error.code : statusOf(error);
  if (code === ErrorCode.RequestTimeout) return `did not answer in time (${silenceMs / 1000} s without progress)`;
  if (code === ErrorCode.ConnectionClosed || hasCode(error, 'EPIPE')) return 'has exited';
  if (code === 401 || code === 403) return 'refused the credentials. Check its headers';
  if ('command' in config && hasCode(error, 'ENOENT')) {
    return `could not start, as there is no program "${config.command}". Arguments belong in args`;
  }
  const onTheWay = networkFailure(error)?.message.replace(/\.$/, '');
  if (onTheWay) return `cannot be reached. ${onTheWay}`;
  return error instanceof TypeError && 'url' in config
    ? 'cannot be reached'
    : `failed: ${describeFailure(error).message}`;
}
