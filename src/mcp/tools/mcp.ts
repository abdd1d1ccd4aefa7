import * as z from 'zod';
import type { ApprovalRequest } from '../../agent/approval';
import type { Tool, ToolOutput } from '../../agent/tool';
import { describeFailure, Failure } from '../../base/failure';
import { plural, shorten } from '../../base/text';
import { untilAborted } from '../../base/waiting';
import type { Toolbox } from '../../workspace/tools/toolbox';
import { Declined } from '../consent';
import type { McpServers } from '../servers';
import { defineMcpTools, nameOf, prefixOf } from './definitions';

/** `warn` tells the user why a new chat lacks some tools. */
export function mcpToolbox(servers: McpServers, warn: (message: string) => void): Toolbox {
  const trustedByChat = new Map<string, Set<string>>();

  async function definitionsOf(server: string): Promise<Tool['definition'][]> {
    try {
      const { definitions, leftOut } = await defineMcpTools(server, await servers.toolsSoon(server));
      if (leftOut.length > 0) {
        const tools = `${plural(leftOut.length, 'tool')} of the MCP server ${server} (${shorten(leftOut.join(', '), 200)})`;
        warn(`This chat goes without ${tools}: too large, or in a form that the model does not take.`);
      }
      return definitions;
    } catch (error) {
      if (!(error instanceof Declined))
        warn(`${describeFailure(error).message} This chat goes without its tools; a new chat will try again.`);
      return [];
    }
  }

  async function allDefinitions(): Promise<Tool['definition'][]> {
    const { entries, faults } = await servers.list();
    for (const fault of faults) warn(`${fault} This chat goes without its MCP servers.`);
    return (await Promise.all(entries.map(({ name }) => definitionsOf(name)))).flat();
  }

  return async ({ area }) => {
    const { id, tools } = area.journal.header;
    // A conversation that has begun keeps its list, so it never waits for a server that it does not call.
    const definitions =
      tools.length > 0
        ? tools.filter((tool): tool is Tool['definition'] => 'input_schema' in tool && tool.name.startsWith('mcp__'))
        : await allDefinitions();
    const trusted = trustedByChat.get(id) ?? new Set();
    trustedByChat.set(id, trusted);
    return definitions.map((definition) => mcpTool(definition, servers, trusted));
  };
}

function mcpTool(definition: Tool['definition'], servers: McpServers, trusted: Set<string>): Tool {
  return {
    definition,
    // A server's word that a tool only reads is not proof.
    readOnly: false,
    async prepare(given, signal, report) {
      const input = z.record(z.string(), z.unknown()).parse(given);
      const server = (await servers.list()).entries.find(({ name }) =>
        definition.name.startsWith(prefixOf(name)),
      )?.name;
      if (server === undefined)
        throw new Failure('not_found', 'That MCP server is no longer in the user’s settings. Do without it.');
      const activity = `Waiting for ${server}`;
      report({ activity });
      const offered = await untilAborted(servers.tools(server), signal);
      const tool = offered.find(({ name }) => nameOf(server, name) === definition.name)?.name;
      if (tool === undefined)
        throw new Failure('not_found', `The MCP server ${server} no longer offers this tool. Do without it.`);

      const line = { verb: 'Call', subject: shorten(tool, 100), remark: server };
      const onProgress = (text: string): void => report({ activity, output: shorten(text, 500) });
      const run = async (): Promise<ToolOutput> => ({
        ...(await servers.call({ server, tool, input, signal, onProgress })),
        line: { ...line, verb: 'Called' },
      });
      if (trusted.has(definition.name)) return { line, run };
      return {
        line,
        approval: approvalFor(server, line.subject, input),
        run({ choice }) {
          if (choice === 'chat') trusted.add(definition.name);
          return run();
        },
      };
    },
  };
}

function approvalFor(server: string, tool: string, input: Record<string, unknown>): ApprovalRequest {
  return {
    kind: 'mcp',
    title: `Call ${tool} on ${server}?`,
    fields: [{ name: 'arguments', label: 'Arguments', value: JSON.stringify(input, undefined, 2), control: 'code' }],
    choices: [
      { id: 'once', label: 'Call' },
      { id: 'chat', label: 'Allow this tool in this chat' },
    ],
  };
}
