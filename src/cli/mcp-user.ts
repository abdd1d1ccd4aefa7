import type { McpUser } from '../mcp/consent';
import { choose, type Dialog, pick } from './terminal/choose';
import { indent, plainLine, spelledOut } from './terminal/text';

const LATER = { key: 'n', label: 'Not now' };

/** Asks on the terminal for what an MCP server needs. */
export function mcpUser(dialog: Dialog, signal: AbortSignal): McpUser {
  const { screen, keyboard } = dialog;
  const heading = (text: string): void => screen.say(`\n${screen.err('bold', plainLine(text))}`);
  return {
    async approve({ title, entry, caution }) {
      heading(title);
      screen.say(indent(spelledOut(entry), `  ${screen.err('dim', '│')} `));
      screen.warn(caution);
      const { key } = await choose(
        dialog,
        [{ key: 'y', label: 'Allow' }, LATER, { key: 'never', label: 'Never' }],
        signal,
      );
      return key === LATER.key ? undefined : key === 'y';
    },
    async input(server, { id, description = id, options, password, default: usual }) {
      heading(`The MCP server ${server} asks: ${description}`);
      if (options) return pick(dialog, options, (option) => option, signal);
      const typed = await (password
        ? keyboard.secret('? ', signal)
        : keyboard.answer('? ', signal, usual && plainLine(usual)));
      return typed || usual;
    },
    async signIn(server, host, task) {
      heading(`Sign in to the MCP server ${server} at ${host}?`);
      if ((await choose(dialog, [{ key: 'y', label: 'Sign in' }, LATER], signal)).key !== 'y') return false;
      await task({
        signal,
        addressOf: (local) => Promise.resolve(local),
        open(url) {
          screen.say(`Open this address in a browser on this machine:\n${plainLine(url)}`);
          return Promise.resolve();
        },
      });
      return true;
    },
  };
}
