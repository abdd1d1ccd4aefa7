import { parse } from 'dotenv';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { startCodeServer } from '../test/support/editor/code-server';
import {
  desktopArguments,
  installPackage,
  profileArguments,
  quietSettings,
  writeSettings,
} from '../test/support/editor/profile';
import {
  developmentPaths,
  type EditorProgram,
  findProgram,
  hasDisplay,
  provisionDisplay,
  provisionEditor,
  provisionSandbox,
} from '../test/support/editor/provision';
import { repositoryRoot } from '../test/support/paths';
import { run, startProcess } from '../test/support/processes';
import { cleanEnv, tempFolder } from '../test/support/temp';
import { callersFolder, fail, npmRun } from './common';

const fromSource = `--extensionDevelopmentPath=${repositoryRoot}`;
const macLauncher = '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';

/** In a remote terminal, `code` only talks to a window elsewhere, and cannot load an extension from source. */
function usersOwnEditor(): string | undefined {
  return hasDisplay() && !process.env.VSCODE_IPC_HOOK_CLI
    ? findProgram('code', 'code-insiders', macLauncher)
    : undefined;
}

/** The environment, over the clone's .env. An empty variable counts as unset. */
function readEnvironment(): NodeJS.ProcessEnv {
  const file = join(repositoryRoot, '.env');
  const fromFile = existsSync(file) ? parse(readFileSync(file)) : {};
  // These describe this npm script and this terminal, and would mislead the programs in the new editor.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_|INIT_CWD$|VSCODE_IPC_HOOK_CLI$)/.test(name),
  );
  return Object.fromEntries([...Object.entries(fromFile), ...inherited].filter(([, value]) => value));
}

async function editorToOpen(): Promise<EditorProgram> {
  const program = await provisionEditor();
  if (program.kind === 'desktop' && !hasDisplay()) {
    throw new Error('There is no display. Put micromamba or code-server on the PATH to get an editor in the browser.');
  }
  return program;
}

interface Session {
  userData: string;
  env: NodeJS.ProcessEnv;
  workspace: string | undefined;
  /** More arguments for each kind of editor. */
  more?: Record<EditorProgram['kind'], string[]>;
}

/** Resolves when the editor has been closed. */
async function openEditor(program: EditorProgram, { userData, env, workspace, more }: Session): Promise<void> {
  const extra = more?.[program.kind] ?? [];
  if (program.kind === 'desktop') {
    await npmRun('build');
    const profile = profileArguments({ userData, extensions: tempFolder() });
    const command = [...program.cli, ...profile, ...extra, fromSource, '--new-window', '--wait'];
    const editor = startProcess([...command, workspace ?? tempFolder()], { ...env, ...(await provisionDisplay()) });
    console.log('Opening VS Code. Close its window, or press Ctrl+C, to stop.');
    return editor.finished();
  }

  await npmRun('package');
  const server = await startCodeServer(program, { userData, extensions: await installPackage(program) }, env, extra);
  console.log(`\nOpen ${server.urlOf(workspace)}`);
  if (env.PASSWORD) console.log(`Password: ${env.PASSWORD}`);
  console.log('Press Ctrl+C to stop.');
  return server.process.finished();
}

async function startForReal(env: NodeJS.ProcessEnv, workspace: string | undefined): Promise<void> {
  const services = [env.ANTHROPIC_API_KEY && 'Anthropic', env.LINEAR_API_KEY && 'Linear'].filter(Boolean);
  console.log(services.length ? `Using your key for ${services.join(' and ')}.` : 'Connect your keys in the panel.');
  const own = usersOwnEditor();
  if (own) {
    await npmRun('build');
    return run([own, fromSource, '--new-window', ...(workspace ? [workspace] : [])], { env });
  }
  const program = await editorToOpen();
  const password = program.kind === 'code-server' && { PASSWORD: randomBytes(12).toString('hex') };
  const userData = join(developmentPaths.data, program.kind);
  if (!existsSync(userData)) writeSettings({ userData }, quietSettings);
  return openEditor(program, { userData, env: { ...env, ...password }, workspace });
}

/** A home and a profile of its own keep the demo away from the user's keys, settings and chats. */
async function startTheDemo(): Promise<void> {
  console.log('No ANTHROPIC_API_KEY or LINEAR_API_KEY is set, so this is a DEMO: sample issues and scripted replies.');
  const own = usersOwnEditor();
  const program: EditorProgram = own ? { kind: 'desktop', command: [own], cli: [own] } : await editorToOpen();
  const { demoSettings, startDemo } = await import('../test/demo');
  const demo = await startDemo({ paceMs: 15 });
  const userData = tempFolder();
  writeSettings({ userData }, { ...quietSettings, ...demoSettings, 'workbench.startupEditor': 'readme' });
  const trusted = '--disable-workspace-trust';
  const more = { desktop: [trusted, ...desktopArguments], 'code-server': [trusted] };
  const env = cleanEnv({ ...demo.env, PORT: process.env.PORT });
  return openEditor(program, { userData, env, workspace: demo.folder, more });
}

async function main(): Promise<void> {
  const [folder, ...rest] = process.argv.slice(2);
  if (rest.length || folder?.startsWith('-')) throw new Error('Usage: npm start [-- FOLDER]');
  const workspace = folder && resolve(callersFolder, folder);
  if (workspace && !existsSync(workspace)) throw new Error(`There is no folder at ${workspace}.`);

  await provisionSandbox().catch((error: Error) => console.warn(`Commands will have no sandbox. ${error.message}`));
  const env = readEnvironment();
  // The script only fits the sample app, so a folder of the user's own never gets the demo.
  if (env.ANTHROPIC_API_KEY || env.LINEAR_API_KEY || workspace) await startForReal(env, workspace);
  else await startTheDemo();
  process.exit(0);
}

main().catch(fail);
