import { describeFailure } from '../base/failure';
import { plural } from '../base/text';
import { Declined, type McpUser } from '../mcp/consent';
import type { McpServers } from '../mcp/servers';
import { defineMcpTools } from '../mcp/tools/definitions';
import { type Check, failed, failedWith, type Finding, notSetUp, passed } from './check';

/** Answers "not now" to everything, so only what the user has already allowed is started, and no answer is stored. */
export const ABSENT_USER: McpUser = {
  approve: () => Promise.resolve(undefined),
  input: () => Promise.resolve(undefined),
  signIn: () => Promise.resolve(false),
};

async function tryServer(servers: McpServers, name: string): Promise<Finding> {
  try {
    const { definitions, leftOut } = await defineMcpTools(name, await servers.tools(name));
    const unfit = leftOut.length > 0 ? ` The model cannot take ${plural(leftOut.length, 'other')}.` : '';
    return passed(`It offers ${plural(definitions.length, 'tool')}.${unfit}`);
  } catch (error) {
    if (!(error instanceof Declined)) throw error;
    return notSetUp(
      'It lacks your approval, an input or a sign-in. Give that under Manage MCP Servers, or with throughline mcp.',
    );
  }
}

/** One check for each server. */
export async function mcpChecks(servers: McpServers): Promise<Check[]> {
  const ofAll = (finding: Finding): Check => ({ id: 'mcp', title: 'MCP servers', run: () => finding });
  try {
    const { entries, faults } = await servers.list();
    const each = entries.map(({ name }): Check => ({
      id: `mcp:${name}`,
      title: `MCP server ${name}`,
      subject: 'mcp',
      run: () => tryServer(servers, name),
    }));
    if (faults.length > 0) return [ofAll(failed(faults.join(' '))), ...each];
    return each.length > 0 ? each : [ofAll(notSetUp('Your settings and this repository list none.'))];
  } catch (error) {
    return [ofAll(failedWith(describeFailure(error)))];
  }
}
