import { v5 as uuidOf } from 'uuid';
import type { Tool } from '../../agent/tool';
import { byteLength, shorten } from '../../base/text';
import type { McpTool } from '../connection';

// Definitions go into every request of a chat, and one that the API rejects would end that chat for good.

const MAX_SERVER_BYTES = 60_000;
const MAX_DESCRIPTION_BYTES = 2000;

/** A name that has to change gets a mark of what it was, so that two names never become one. */
function fitName(name: string, length: number): string {
  if (name.length <= length && /^[a-z\d-]+(_[a-z\d-]+)*$/i.test(name)) return name;
  const words = name.match(/[a-z\d-]+/gi) ?? [];
  return `${words.join('_').slice(0, length - 7)}-${uuidOf(name.toWellFormed(), uuidOf.URL).slice(0, 6)}`;
}

export const prefixOf = (server: string): string => `mcp__${fitName(server, 20)}__`;

export const nameOf = (server: string, tool: string): string =>
  prefixOf(server) + fitName(tool, 64 - prefixOf(server).length);

export async function defineMcpTools(
  server: string,
  tools: McpTool[],
): Promise<{ definitions: Tool['definition'][]; leftOut: string[] }> {
  const { acceptedSchema } = await import('./schemas');
  const definitions = new Map<string, Tool['definition']>();
  const leftOut: string[] = [];
  let room = MAX_SERVER_BYTES;
  for (const { name, description = name, inputSchema } of tools) {
    const schema = name ? acceptedSchema(inputSchema) : undefined;
    const definition = schema && {
      name: nameOf(server, name),
      description: shorten(description.toWellFormed(), MAX_DESCRIPTION_BYTES),
      input_schema: schema,
    };
    const size = definition ? byteLength(JSON.stringify(definition)) : Infinity;
    if (!definition || size > room) leftOut.push(name || 'one with no name');
    else if (!definitions.has(definition.name)) {
      definitions.set(definition.name, definition);
      room -= size;
    }
  }
  return { definitions: [...definitions.values()], leftOut };
}
