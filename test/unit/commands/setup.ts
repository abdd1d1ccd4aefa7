import { copyFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { buildSync } from 'esbuild';
import { createDiskWorkspace } from '../../../src/adapters/disk/workspace';
import { createShell, type ShellOptions } from '../../../src/adapters/shell/shell';
import { createStore } from '../../../src/adapters/store';
import type { ApprovalRequest } from '../../../src/core/approval';
import { openStagingArea } from '../../../src/core/changes/staging-area';
import { storedPermissions } from '../../../src/core/commands/permissions';
import { createRunner } from '../../../src/core/commands/runner';
import { createMemoryJournal, newHeader } from '../../../src/core/journal';
import { createSecrets } from '../../../src/core/secrets/secrets';
import type { Shell } from '../../../src/core/shell';
import type { Report } from '../../../src/core/tool';
import { runCommandTool } from '../../../src/tools/run-command';
import { cleanEnv, tempFolder, type Files } from '../../support/temp';

let dist: string | undefined;

/** The shell's workers and wasm files, built once. */
export function shellDist() {
  if (dist) return dist;
  dist = tempFolder();
  buildSync({
    entryPoints: ['command', 'namespace', 'syntax'].map((name) =>
      require.resolve(`../../../src/adapters/shell/${name}-worker`),
    ),
    outdir: dist,
    bundle: true,
    platform: 'node',
    define: { 'import.meta.url': 'importMetaUrl' },
    banner: { js: 'const importMetaUrl = require("node:url").pathToFileURL(__filename).href;' },
  });
  for (const wasm of ['web-tree-sitter/web-tree-sitter.wasm', 'tree-sitter-bash/tree-sitter-bash.wasm']) {
    copyFileSync(require.resolve(wasm), join(dist, basename(wasm)));
  }
  return dist;
}

export const ownKey = 'sk-ant-dummy-0123456789abcdef';

interface Options extends Partial<Pick<ShellOptions, 'git' | 'platform'>> {
  files?: Files;
  /** Existing folders to work in. */
  roots?: string[];
  home?: Files;
  env?: NodeJS.ProcessEnv;
  hosts?: string[];
  store?: string;
  untilReviewed?: () => Promise<void>;
  unsaved?: string[];
}

interface CallOptions {
  /** The id of the choice to take on the card. The first by default. */
  choose?: string;
  signal?: AbortSignal;
  report?: Report;
}

const shells: Shell[] = [];

export const closeShells = () => Promise.all(shells.splice(0).map((shell) => shell.close()));

/** A workspace with the real tool, shell and sandbox, in a home of its own. */
export function project(options: Options = {}) {
  const roots = options.roots ?? [tempFolder(options.files)];
  const home = tempFolder(options.home);
  const named = roots.map((path) => ({ name: basename(path), path }));
  const workspace = createDiskWorkspace({ roots: () => named, searchWorker: '' });
  const secrets = createSecrets({ workspace, extraGlobs: () => [], ownKeys: () => [ownKey] });
  const env = cleanEnv({ HOME: home, ...options.env });
  const shell = createShell({
    roots: () => roots,
    dist: shellDist(),
    env,
    ownKeys: () => [ownKey],
    allowedHosts: () => options.hosts ?? [],
    git: options.git ?? 'writable',
    platform: options.platform,
  });
  shells.push(shell);
  const permissions = storedPermissions(createStore(options.store ?? tempFolder()), () => roots);
  const runner = createRunner({ shell, permissions });
  const area = openStagingArea(createMemoryJournal(newHeader({ system: '', tools: [] })), workspace);
  const { untilReviewed = () => Promise.resolve(), unsaved = [] } = options;
  const tool = runCommandTool({ area, secrets, runner, untilReviewed, unsavedFiles: () => unsaved });

  const prepare = async (input: string | object, { signal, report }: CallOptions = {}) =>
    tool.prepare(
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
    return { ...output, text: output.content as string, card };
  }

  const allow = (...prefixes: string[]) =>
    permissions.change(() => ({ prefixes: prefixes.map((it) => ({ words: it.split(' '), sandboxed: true })) }));

  return { folder: roots[0]!, home, env, shell, runner, permissions, secrets, area, tool, prepare, run, allow };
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
