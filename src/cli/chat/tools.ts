import { join } from 'node:path';
import { version } from '../../../package.json';
import { createBrowserToolbox } from '../../browser/checks/toolbox';
import { createBrowserServices } from '../../browser/create-browser';
import { issueForChat } from '../../chat/issue';
import type { DescribeIssue } from '../../chat/mentions';
import { codeInterpreterTool } from '../../interpreter/code-interpreter';
import { createInterpreter } from '../../interpreter/interpreter';
import { linearToolbox } from '../../linear/issues/toolbox';
import { createMcpServers } from '../../mcp/servers';
import { mcpToolbox } from '../../mcp/tools/mcp';
import type { Asking } from '../../shell/commands/gate';
import { storedPermissions } from '../../shell/commands/permissions';
import { createRunner, type Runner } from '../../shell/commands/runner';
import { createShell } from '../../shell/shell';
import { runCommandTool } from '../../shell/tools/run-command';
import type { Toolbox } from '../../workspace/tools/toolbox';
import type { Host } from '../host';

// A script has no next chat in which a slow MCP server could be ready.
const UNATTENDED_LISTING_MS = 60_000;

/** The editor's tools, without those that need an editor. Whatever they start ends when the host closes. */
export function chatToolboxes(host: Host): { toolboxes: Toolbox[]; runner: Runner } {
  const { dist, keys, screen, secrets, setting, store, workspace } = host;
  const roots = (): string[] => [host.root];
  const shell = createShell({
    roots,
    dist,
    env: { ...process.env, ...keys.network.variables() },
    ownKeys: () => keys.seen(),
    allowedHosts: () => setting('commands.allowedHosts'),
    secretGlobs: () => host.secretGlobs,
  });
  const asking = (): Asking => (setting('commands.askFirst') ? 'all' : 'real_files');
  const runner = createRunner({ shell, permissions: storedPermissions(store, roots), asking });
  const parts = createBrowserServices(workspace, () => setting('browser.path'));
  const browser = createBrowserToolbox({ runner, workspace, secrets, ...parts });
  const listingMs = host.dialog ? undefined : UNATTENDED_LISTING_MS;
  const servers = createMcpServers({
    settings: () => setting('mcpServers'),
    version,
    dist,
    listingMs,
    network: keys.network,
  });
  host.onClose(() => Promise.all([shell.close(), browser.close(), servers.close()]));
  const linear = {
    tracker: async () => (await host.linear()).tracker,
    outbox: async () => (await host.linear()).outbox,
  };
  const toolboxes: Toolbox[] = [
    linearToolbox(linear, keys.defaultTeam),
    (scope) => [runCommandTool({ ...scope, runner })],
    () => [codeInterpreterTool(createInterpreter(join(dist, 'interpreter-worker.js')))],
    browser.toolbox,
    mcpToolbox(servers, (message) => screen.warn(message)),
  ];
  return { toolboxes, runner };
}

export function describeIssueWith(host: Host): DescribeIssue {
  return async (reference, signal) => {
    const [{ tracker }, { resourcesForChat }] = await Promise.all([host.linear(), import('../../resources/share')]);
    return issueForChat(tracker, reference, (issue) => resourcesForChat(host, issue.id, issue), signal);
  };
}
