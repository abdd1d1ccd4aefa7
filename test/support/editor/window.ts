import { type Browser, chromium, type Page } from 'playwright-core';
import { eventually } from '../eventually';
import { type StartedProcess, startProcess } from '../processes';
import { cleanEnv } from '../temp';
import { neededBuiltIns } from './built-ins';
import { startCodeServer } from './code-server';
import { desktopArguments, type Profile, profileArguments } from './profile';
import { type EditorProgram, provisionBrowser, provisionDisplay, provisionHeadlessShell } from './provision';

interface WindowOptions {
  profile: Profile;
  env: NodeJS.ProcessEnv;
  /** A folder or a workspace file. */
  workspace: string;
  trustPrompt?: boolean;
  /** Device pixels to a CSS pixel. code-server only. */
  scale?: number;
  /** Uses a headless shell, and only the built-in extensions that tests need. code-server only. */
  lean?: boolean;
  /** See `urlOf`. code-server only. */
  payload?: Record<string, string>;
}

interface EditorWindow {
  page: Page;
  process: StartedProcess;
  close(): Promise<void>;
}

async function launchBrowser({ lean }: WindowOptions) {
  return chromium.launch({
    executablePath: await (lean ? provisionHeadlessShell() : provisionBrowser()),
    env: cleanEnv(),
    // Playwright still ends the browser on exit. Its signal handlers would compete with ours.
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
    ],
  });
}

const trustArguments = ({ trustPrompt }: WindowOptions) => (trustPrompt ? [] : ['--disable-workspace-trust']);

function windowOf(page: Page, process: StartedProcess, browser: Browser): EditorWindow {
  return { page, process, close: async () => void (await Promise.all([process.stop(), browser.close()])) };
}

async function openInBrowser(program: EditorProgram, options: WindowOptions) {
  // The idle timeout ends the server even if this process is killed outright.
  const more = [
    ...trustArguments(options),
    '--idle-timeout-seconds=120',
    ...(options.lean ? neededBuiltIns(program) : []),
  ];
  const [server, browser] = await Promise.all([
    startCodeServer(program, options.profile, options.env, more),
    launchBrowser(options),
  ]);
  const page = await browser.newPage({
    viewport: { width: 1280, height: 800 },
    deviceScaleFactor: options.scale,
    locale: 'en-US',
    // Without a GPU, a spinner keeps a core busy.
    reducedMotion: 'reduce',
    // Compressing the 16 MB workbench would cost a second on each launch.
    extraHTTPHeaders: { 'accept-encoding': 'identity' },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  await page.goto(server.urlOf(options.workspace, options.payload), { waitUntil: 'commit', timeout: 120_000 });
  return windowOf(page, server.process, browser);
}

async function openOnDesktop(program: EditorProgram, options: WindowOptions) {
  const command = [
    ...program.command,
    ...profileArguments(options.profile),
    ...desktopArguments,
    ...trustArguments(options),
    '--no-sandbox',
    '--disable-gpu-sandbox',
    '--remote-debugging-port=0',
    options.workspace,
  ];
  const editor = startProcess(command, { ...options.env, ...(await provisionDisplay()) });
  const browser = await chromium.connectOverCDP(await editor.printed(/DevTools listening on (ws:\S+)\s/));
  const page = await eventually(() => browser.contexts()[0]?.pages()[0] ?? false, 120_000);
  await page.setViewportSize({ width: 1280, height: 800 });
  return windowOf(page, editor, browser);
}

export function openWindow(program: EditorProgram, options: WindowOptions) {
  return program.kind === 'code-server' ? openInBrowser(program, options) : openOnDesktop(program, options);
}
