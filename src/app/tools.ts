import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Tool } from '../agent/tool';
import { type Answerer, askUserTool } from '../agent/tools/ask-user';
import { exploreTool } from '../agent/tools/explore';
import { updatePlanTool } from '../agent/tools/update-plan';
import type { Language } from '../base/language';
import { type BrowserSetup, createBrowserToolbox } from '../browser/checks/toolbox';
import { createBrowserServices } from '../browser/create-browser';
import { replyToReviewTool } from '../github/reply-tool';
import { skillReader } from '../instructions/skills';
import { codeInterpreterTool } from '../interpreter/code-interpreter';
import { createInterpreter } from '../interpreter/interpreter';
import { linearToolbox } from '../linear/issues/toolbox';
import type { McpServers } from '../mcp/servers';
import { mcpToolbox } from '../mcp/tools/mcp';
import type { Job } from '../shell/commands/jobs';
import { type Permissions, storedPermissions } from '../shell/commands/permissions';
import { createRunner, type Runner } from '../shell/commands/runner';
import { createShell, type ShellOptions } from '../shell/shell';
import { runCommandTool } from '../shell/tools/run-command';
import type { Shell } from '../shell/types';
import { fileTools as plainFileTools } from '../workspace/tools/file-tools';
import { findSymbolTool } from '../workspace/tools/find-symbol';
import { getDiagnosticsTool } from '../workspace/tools/get-diagnostics';
import type { Toolbox, ToolScope } from '../workspace/tools/toolbox';
import { type App, sourcesOf } from './app';
import { type McpHost, mcpServersOf } from './mcp';

interface Services {
  runner: Runner;
  browser: Toolbox;
  mcp?: Toolbox;
  language?: Language;
  answerer?: Answerer;
}

/** The one list of tools: what a chat gets, and what an attempt of a run gets, in the order that the model sees. */
export function toolsFor(agent: 'chat' | 'attempt', app: App, services: Services): Toolbox {
  const { credentials, dist, pullRequests } = app;
  const { runner, browser, mcp = () => [], language, answerer = 'present' } = services;
  const home = agent === 'chat' ? sourcesOf(app).home : undefined;
  const fileTools: Toolbox = (scope) =>
    plainFileTools(scope, skillReader({ workspace: scope.area.workspace, secrets: scope.secrets, home }));
  const symbols: Toolbox = (scope) =>
    language ? [getDiagnosticsTool(scope, language), findSymbolTool(scope, language)] : [];
  const linear = linearToolbox(credentials, credentials.defaultTeam);
  const linearReads: Toolbox = async (scope) => (await linear(scope)).filter(({ readOnly }) => readOnly);
  const github: Toolbox = (scope) => [replyToReviewTool(scope, pullRequests)];
  const command: Toolbox = async (scope) => [await runCommandTool({ ...scope, runner })];
  const interpreter: Toolbox = () => [codeInterpreterTool(createInterpreter(join(dist, 'interpreter-worker.js')))];
  const person: Toolbox = ({ area, secrets }) => [
    updatePlanTool(secrets.redact),
    askUserTool(answerer, area.journal, secrets.redact),
  ];
  // What it reads does not count as seen by the agent that asked.
  const explore: Toolbox = (scope) => [
    exploreTool(() => toolsIn([fileTools, symbols, linearReads], { ...scope, seen: new Map() })),
  ];
  const lists = {
    chat: [fileTools, symbols, linear, github, command, interpreter, browser, explore, person, mcp],
    attempt: [fileTools, command, browser, linearReads, explore, person],
  };
  return (scope) => toolsIn(lists[agent], scope);
}

const toolsIn = async (toolboxes: Toolbox[], scope: ToolScope): Promise<Tool[]> =>
  (await Promise.all(toolboxes.map(async (toolbox) => toolbox(scope)))).flat();

type ShellPlace = Pick<ShellOptions, 'roots' | 'checkout' | 'platform' | 'draftKind'>;

export function shellIn({ credentials, dist, setting }: App, place: ShellPlace): Shell {
  return createShell({
    ...place,
    dist,
    env: credentials.env(),
    ownKeys: () => credentials.seen(),
    allowedHosts: () => setting('commands.allowedHosts'),
    secretGlobs: () => setting('secretFiles'),
  });
}

interface ChatToolOptions extends Pick<ShellPlace, 'platform' | 'draftKind'>, Pick<Services, 'answerer'> {
  /** Tells the user why a new chat lacks an MCP server's tools. */
  warn: (message: string) => void;
  language?: Language;
  onJob?: (job: Job, what: 'output' | 'state') => void;
  mcp?: McpHost;
}

/** A chat's tools, and the parts behind them that a host also shows or uses itself. */
export interface ChatTools extends BrowserSetup {
  toolbox: Toolbox;
  permissions: Permissions;
  servers: McpServers;
  /** Ends one chat's background commands and its browser. */
  stopChat: (id: string) => Promise<unknown>;
  /** Ends the commands, the browser and the MCP servers. */
  stopAll: () => Promise<unknown>;
}

export function startChatTools(
  app: App,
  { warn, language, onJob, mcp = {}, answerer, ...place }: ChatToolOptions,
): ChatTools {
  const { secrets, setting, workspace } = app;
  // A workspace can list a folder that is gone.
  const roots = (): string[] => workspace.rootPaths().filter((path) => existsSync(path));
  const shell = shellIn(app, { ...place, roots });
  const permissions = storedPermissions(app.store, roots);
  const asking = (): 'all' | 'real_files' => (setting('commands.askFirst') ? 'all' : 'real_files');
  const runner = createRunner({ shell, permissions, asking, onChange: onJob });
  const setup = { runner, workspace, secrets, ...createBrowserServices(workspace, () => setting('browser.path')) };
  const browser = createBrowserToolbox(setup);
  const servers = mcpServersOf(app, mcp);
  const toolbox = toolsFor('chat', app, {
    runner,
    language,
    answerer,
    browser: browser.toolbox,
    mcp: mcpToolbox(servers, warn),
  });
  const stopAll = (): Promise<unknown> => Promise.all([shell.close(), browser.close(), servers.close()]);
  const stopChat = (id: string): Promise<unknown> =>
    Promise.all([browser.close(id), ...runner.background().flatMap((job) => (job.owner === id ? job.stop() : []))]);
  return { ...setup, toolbox, permissions, servers, stopChat, stopAll };
}
