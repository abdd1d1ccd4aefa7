import { cp, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { resultsFolder } from '../paths';
import { descendantsOf, kill } from '../processes';
import { cleanEnv, type Files, tempFolder, writeFiles } from '../temp';
import { saveEvidence, saveOnFailure } from './evidence';
import { changeSettings, prepareSettings } from './live-settings';
import { installPackage, quietSettings, readSettings, type Settings } from './profile';
import { type EditorProgram, provisionEditor } from './provision';
import { openWindow } from './window';
import { workbench } from './workbench';

export interface EditorOptions {
  /** The files of a new workspace folder. */
  files?: Files;
  /** Several new roots, by name. */
  folders?: Record<string, Files>;
  /** An existing folder to open instead, such as a `gitRepository()`. */
  folder?: string;
  /** User settings. */
  settings?: Settings;
  /** Added to a clean environment. */
  env?: NodeJS.ProcessEnv;
  /** The `home` of another editor, to share its stored chats and caches. Stored keys are not shared. */
  home?: string;
  /** The folders of other extensions to install, for this editor only. */
  extensions?: string[];
  /** Leaves workspace trust on, and its dialog for the test to answer. The panel is then not opened. */
  trustPrompt?: boolean;
  /** False leaves the sidebar on the Explorer. */
  openPanel?: boolean;
  /** Device pixels to a CSS pixel, for sharp screenshots. */
  scale?: number;
}

const themes = {
  light: { name: 'Light Modern', className: 'vs' },
  dark: { name: 'Dark Modern', className: 'vs-dark' },
  'high-contrast': { name: 'Default High Contrast', className: 'hc-black' },
};

const testSettings: Settings = {
  ...quietSettings,
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  'security.workspace.trust.startupPrompt': 'always',
  'window.dialogStyle': 'custom',
  'window.menuStyle': 'custom',
  'workbench.colorTheme': themes.dark.name,
  'workbench.reduceMotion': 'on',
};

// The benchmark and the screenshots run outside mocha, and get the editor as a user has it.
const lean = 'describe' in globalThis;

let installation: Promise<{ program: EditorProgram; installed: string }> | undefined;

async function install() {
  const program = await provisionEditor();
  return { program, installed: await installPackage(program) };
}

async function withExtensions(installed: string, others: string[]) {
  const folder = tempFolder();
  await cp(installed, folder, { recursive: true });
  for (const other of others) await cp(other, join(folder, basename(other)), { recursive: true });
  // Without its index, the editor takes whatever is in the folder.
  await rm(join(folder, 'extensions.json'));
  return folder;
}

function createWorkspace({ files = {}, folders, folder }: EditorOptions) {
  const root = writeFiles(folder ?? join(tempFolder(), 'project'), files);
  if (!folders) return { root, workspace: root };
  const roots = Object.entries(folders).map(([name, files]) => ({ path: writeFiles(join(root, name), files) }));
  writeFiles(root, { 'project.code-workspace': JSON.stringify({ folders: roots }) });
  return { root, workspace: join(root, 'project.code-workspace') };
}

/** Opens a real editor with throughline.vsix installed, in a home and profile of its own. */
export async function launchEditor(options: EditorOptions = {}) {
  const { program, installed } = await (installation ??= install());
  const extensions = options.extensions ? await withExtensions(installed, options.extensions) : installed;
  const { root, workspace } = createWorkspace(options);
  const { home = tempFolder(), trustPrompt = false, openPanel = !trustPrompt, scale } = options;
  const profile = { userData: tempFolder(), extensions };
  prepareSettings(profile, { ...testSettings, ...options.settings });

  const env = cleanEnv({ HOME: home, ...options.env });
  const window = await openWindow(program, { profile, env, workspace, trustPrompt, scale, lean });
  const { page } = window;
  page.setDefaultTimeout(30_000);
  const actions = workbench(page);
  const setSettings = (changes: Settings) => changeSettings(program, profile, page, changes);

  async function ready() {
    await page.locator('.monaco-workbench .part.statusbar').waitFor({ timeout: 120_000 });
    if (openPanel) await actions.openPanel();
  }

  async function screenshot(name: string, { sidebarOnly = false } = {}) {
    const path = join(resultsFolder, `${name}.png`);
    await (sidebarOnly ? page.locator('.part.sidebar') : page).screenshot({ path });
    return path;
  }

  const stopWatching = saveOnFailure(async (name) => {
    await screenshot(name);
    await cp(join(profile.userData, 'logs'), join(resultsFolder, `${name}-logs`), { recursive: true });
  });

  async function close() {
    await stopWatching();
    await window.close();
  }

  await ready().catch(async (error) => {
    saveEvidence('launch');
    await close();
    throw error;
  });

  return {
    ...actions,
    page,
    home,
    /** The workspace folder, or the parent of several roots. */
    folder: root,
    /** Where the editor keeps its settings and logs. */
    userData: profile.userData,
    /** Saves test-results/NAME.png and gives its path. */
    screenshot,
    /** Changes user settings, and waits until the window has them. `undefined` removes one. */
    setSettings,
    readSettings: () => readSettings(profile),
    close,

    async setTheme(theme: keyof typeof themes) {
      await setSettings({ 'workbench.colorTheme': themes[theme].name });
      await page.locator(`.monaco-workbench.${themes[theme].className}`).waitFor();
    },

    /** Reloads the window, which also starts a new extension host. */
    async reload() {
      const reloaded = page.waitForEvent('domcontentloaded', { timeout: 120_000 });
      await Promise.all([reloaded, actions.runCommand('Developer: Reload Window')]);
      await ready();
    },

    /** Ends the extension host with no chance to clean up. `reload()` brings up a new one. */
    killExtensionHost() {
      const hosts = descendantsOf(window.process.pid).filter(({ command }) =>
        /--type=extensionHost|NodeService.*--inspect-port|Helper \(Plugin\).*--type=utility/.test(command),
      );
      if (!hosts.length) throw new Error('The editor has no extension host to kill.');
      for (const { pid } of hosts) kill(pid);
    },
  };
}

export type Editor = Awaited<ReturnType<typeof launchEditor>>;
