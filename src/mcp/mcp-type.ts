import type { InputBlock } from '../agent/model';

export interface McpTool {
  /** Empty if the server gave none. */
  name: string;
  description?: string;
  /** Whatever the server sent. */
  inputSchema?: unknown;
}

export interface McpCall {
  server: string;
  tool: string;
  input: Record<string, unknown>;
  signal: AbortSignal;
  onProgress(text: string): void;
}

/** The servers in the user's settings. Each starts on first use, and again after it has died. */
export interface McpServers {
  names(): string[];
  tools(server: string): Promise<McpTool[]>;
  /** Waits a few seconds at most. A server that needs longer goes on starting, for the next time. */
  toolsSoon(server: string): Promise<McpTool[]>;
  call(call: McpCall): Promise<{ content: InputBlock[]; isError: boolean }>;
}
