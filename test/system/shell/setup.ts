import assert from 'node:assert/strict';
import { basename, join } from 'node:path';
import { type ApprovalRequest, refuseAll } from '../../../src/agent/approval';
import { createMemoryJournal, newHeader } from '../../../src/agent/journal/journal';
import type { Report } from '../../../src/agent/tool';
import type { App } from '../../../src/app/app';
import { backlogHostOf } from '../../../src/app/backlog';
import { chatSetupOf } from '../../../src/app/options';
import { type ChatTools, startChatTools } from '../../../src/app/tools';
import { createStore } from '../../../src/base/storage/store';
import { openChat } from '../../../src/chat/chat';
import { createRunner } from '../../../src/shell/commands/runner';
import type { ShellOptions } from '../../../src/shell/shell';
import { accept, reject } from '../../../src/workspace/changes/decisions';
import { partsOf } from '../../../src/workspace/changes/review';
import { testApp } from '../../support/app';
import { repositoryRoot } from '../../support/paths';
import { cleanEnv, type Files, tempFolder } from '../../support/temp';

export const dist = join(repositoryRoot, 'dist');

export const DRAFT_KINDS = process.platform === 'linux' ? ['overlay', 'copy', 'distant_copy'] : ['distant_copy'];

export const ownKey = 'sk-ant-dummy-0123456789abcdef';

interface Options extends Pick<ShellOptions, 'platform' | 'draftKind' | 'standsFor'> {
  files?: Files;
  /** Existing folders to work in. */
  roots?: string[];
  home?: Files;
  env?: NodeJS.ProcessEnv;
  hosts?: string[];
  secretFiles?: string[];
  store?: string;
  asksFirst?: boolean;
  /** Those of another project, to be a second chat in its window. */
  tools?: ChatTools;
  untilReviewed?: () => Promise<void>;
  /** Unsaved text by real path. */
  buffers?: Map<string, string>;
}

interface CallOptions {
  /** The id of the choice to take on the card. The first by default. */
  choose?: string;
  signal?: AbortSignal;
  report?: Report;
}

const started: (() => Promise<unknown>)[] = [];

export const closeShells = () => Promise.all(started.splice(0).map((stopAll) => stopAll()));

/** What a run of the app's folder `path` gets in its checkout `top`. */
function startCheckoutTools(app: App, path: string, top: string) {
  const host = backlogHostOf(app, { name: basename(path), path }, { offerResume: assert.fail });
  const tools = { ...host.openCheckoutTools({ top, folder: top }, () => ({})), permissions: host.permissions };
  const runner = createRunner({ ...tools, asking: () => 'privileges' });
  return { ...tools, runner, toolbox: host.toolbox(runner, () => []), stopAll: () => tools.shell.close() };
}

/** A workspace with the real tool, shell and sandbox, in a home of its own. */
export function project(options: Options = {}) {
  const roots = options.roots ?? [tempFolder(options.files)];
  const home = options.env?.HOME ?? tempFolder(options.home);
  const { buffers = new Map(), platform, draftKind, standsFor, untilReviewed = () => Promise.resolve() } = options;
  const env = cleanEnv({ HOME: home, ...options.env });
  const app = testApp(standsFor ? [standsFor] : roots, {
    settings: {
      secretFiles: options.secretFiles,
      'commands.allowedHosts': options.hosts,
      'commands.askFirst': options.asksFirst,
    },
    buffers: { unsaved: () => buffers, edit: async (file, _, after) => !!buffers.set(file, after) },
    store: createStore(options.store ?? tempFolder()),
    env: () => env,
    seen: () => [ownKey],
  });
  const tools = standsFor
    ? startCheckoutTools(app, standsFor, roots[0]!)
    : (options.tools ?? startChatTools(app, { warn: assert.fail, platform, draftKind }));
  const { workspace, secrets, runner, permissions, toolbox, stopAll } = tools;
  started.push(stopAll);
  const setup = chatSetupOf({ ...app, workspace, secrets }, { approver: refuseAll, tools: toolbox });
  const chat = openChat(createMemoryJournal(newHeader({ system: '', tools: [] })), setup);
  const { area } = chat;
  const scope = { ...chat.scope, runner, untilReviewed, ...(standsFor && { draft: undefined }) };
  const offered = toolbox(scope);
  const tool = async (name: string) => (await offered).find(({ definition }) => definition.name === name);

  const prepare = async (input: string | object, { signal, report }: CallOptions = {}) =>
    (await tool('run_command')).prepare(
      typeof input === 'string' ? { command: input } : input,
      signal ?? new AbortController().signal,
      report ?? (() => {}),
    );

  /** Calls the tool as the loop does, saying yes to its card. */
  async function run(input: string | object, call: CallOptions = {}) {
    const prepared = await prepare(input, call);
    const card: ApprovalRequest | undefined = prepared.approval;
    const output = await (prepared.approval
      ? prepared.run({ choice: call.choose ?? prepared.approval.choices[0]!.id, values: {} })
      : prepared.run());
    const { content, line, isError = false, ran } = output;
    area.journal.append({ type: 'result', id: '', content: [], line, isError, ran });
    return { ...output, text: content as string, card };
  }

  async function call(name: string, input: object) {
    const prepared = await (await tool(name)).prepare(input, new AbortController().signal);
    return (await prepared.run()).content as string;
  }

  async function decide(decision: typeof accept, names: string[]) {
    for (const review of await area.reviews()) {
      if (names.length === 0 || names.includes(review.name))
        await decision(area, review.change.file, partsOf(review), 1);
    }
  }

  const allow = (...prefixes: string[]) =>
    permissions.change(() => ({ prefixes: prefixes.map((it) => ({ words: it.split(' '), sandboxed: true })) }));

  return {
    ...{ folder: roots[0]!, home, env, tools, stopAll, runner, permissions, secrets, chat, scope, area, tool, buffers },
    ...{ prepare, run, allow, call },
    /** What a command prints, without the footer. */
    printed: async (input: string | object) => (await run(input)).text.replace(/\s*\[exit code[^]*$/, ''),
    write: (file_path: string, content: string) => call('write_file', { file_path, content }),
    staged: async () => (await area.reviews()).map(({ name, change }) => `${change.kind} ${name}`).sort(),
    accept: (...names: string[]) => decide(accept, names),
    reject: (...names: string[]) => decide(reject, names),
  };
}

/** A web server that answers with its first argument, on $PORT or a port that the system picks. */
export const serverScript = `
  const server = require('http').createServer((request, response) => {
    console.log('served', request.url);
    response.end(process.argv[2] ?? 'hello');
  });
  server.listen(process.env.PORT ?? 0, process.env.HOST, () => console.log('http://localhost:' + server.address().port));`;

export const portIn = (text: string) => Number(/running on localhost:(\d+)/.exec(text)?.[1]);

export const pageAt = (port: number, host = '127.0.0.1') =>
  fetch(`http://${host}:${port}`, { headers: { connection: 'close' } }).then(
    (response) => response.text(),
    () => undefined,
  );
