import { mcpServersOf } from '../app/mcp';
import { plural } from '../base/text';
import { untilAborted } from '../base/waiting';
import { Declined } from '../mcp/consent';
import type { Outcome } from './arguments';
import type { McpArgs } from './commands';
import type { Host } from './host';
import { mcpUser } from './mcp-user';
import { plainLine } from './terminal/text';

export async function mcp({ forget }: McpArgs, host: Host): Promise<Outcome> {
  const { dialog, screen, signal } = host;
  const servers = mcpServersOf(host, { user: dialog && mcpUser(dialog, signal) });
  host.onClose(() => servers.close());
  if (forget !== undefined) {
    await servers.forget(forget);
    screen.say(plainLine(`Forgot your answer about ${forget}, its inputs and its sign-in.`));
    return 'done';
  }

  const { entries, faults } = await servers.list();
  if (entries.length + faults.length === 0)
    screen.say('There are no MCP servers in your settings or in this repository.');
  for (const fault of faults) screen.problem(fault);
  let isWell = faults.length === 0;
  for (const { name, file = 'your settings' } of entries) {
    const state = await untilAborted(servers.tools(name), signal).then(
      (tools) => plural(tools.length, 'tool'),
      (error: unknown) => {
        signal.throwIfAborted();
        isWell &&= error instanceof Declined;
        return error instanceof Declined ? 'not in use' : host.explain(error);
      },
    );
    screen.result(plainLine(`${name} (${file}): ${state}`));
  }
  return isWell ? 'done' : 'unfinished';
}
