import { spawn } from 'node:child_process';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import type { Browser as Chrome } from 'puppeteer-core/internal/api/Browser.js';
// Puppeteer's front door would add its browser downloader and the Firefox protocol to the package, several times
// the size of the part that we use.
import { _connectToCdpBrowser } from 'puppeteer-core/internal/cdp/BrowserConnector.js';
import { PipeTransport } from 'puppeteer-core/internal/node/PipeTransport.js';
import { describeFailure, Failure } from '../base/failure';
import { hasEnded } from '../base/processes';
import { noteTemporary } from '../base/storage/leftovers';

const WINDOW = { width: 1280, height: 800 };
const PROTOCOL_TIMEOUT_MS = 30_000;
const EXIT_TIMEOUT_MS = 3000;

const FLAGS = [
  '--headless',
  // A pipe, unlike a port, is closed to other programs, and the browser exits with it if this process dies.
  '--remote-debugging-pipe',
  '--no-first-run',
  '--disable-gpu',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-extensions',
  '--disable-breakpad',
  '--disable-dev-shm-usage',
  '--disable-popup-blocking',
  '--disable-background-timer-throttling',
  '--disable-renderer-backgrounding',
  '--disable-features=Translate,MediaRouter,OptimizationHints,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,BackForwardCache,WebUIOmniboxPopup,WebUIOmniboxAimPopup',
  '--password-store=basic',
  '--use-mock-keychain',
  '--mute-audio',
  '--lang=en-US',
];

const INHERITED =
  /^(PATH|HOME|USER|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|FONTCONFIG_\w+|TEMP|TMP|SYSTEM(ROOT|DRIVE)|WINDIR|USERPROFILE|(LOCAL)?APPDATA|PROGRAM(FILES.*|DATA))$/i;

interface RunningChrome {
  chrome: Chrome;
  /** Ends the browser and removes its profile. */
  stop: () => Promise<void>;
}

/** A window that is closed or killed has no time to remove its own. */
async function removeAbandonedProfiles(): Promise<void> {
  const abandoned = (await readdir(tmpdir())).filter((name) => {
    const owner = /^throughline-browser-(\d+)-\w{6}$/.exec(name)?.[1];
    return owner !== undefined && hasEnded(Number(owner));
  });
  await Promise.allSettled(abandoned.map((name) => rm(join(tmpdir(), name), { recursive: true })));
}

export async function startChrome(program: string, extraFlags: string[]): Promise<RunningChrome> {
  await removeAbandonedProfiles();
  const profile = await mkdtemp(join(tmpdir(), `throughline-browser-${process.pid}-`));
  const withdrawNote = noteTemporary('folder', profile);
  // Chromium refuses to start its own sandbox as root.
  const asRoot = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  const child = spawn(program, [...FLAGS, ...asRoot, ...extraFlags, `--user-data-dir=${profile}`, 'about:blank'], {
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    windowsHide: true,
  });
  const [input, output] = child.stdio.slice(3) as [Writable, Readable];
  let complaint = '';
  child.stderr?.setEncoding('utf8').on('data', (text: string) => (complaint = (complaint + text).slice(-600)));
  child.on('error', (error) => (complaint = error.message));
  const exited = new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
  const cleaned = exited
    .then(() => rm(profile, { recursive: true, force: true, maxRetries: 5 }))
    .then(withdrawNote)
    .catch(() => undefined);

  async function stop(): Promise<void> {
    input.end();
    const timer = setTimeout(() => child.kill('SIGKILL'), EXIT_TIMEOUT_MS);
    await cleaned;
    clearTimeout(timer);
  }

  try {
    const chrome = await _connectToCdpBrowser(new PipeTransport(input, output), '', {
      defaultViewport: WINDOW,
      downloadBehavior: { policy: 'deny' },
      protocolTimeout: PROTOCOL_TIMEOUT_MS,
      issuesEnabled: false,
    });
    await chrome.waitForTarget((target) => target.url() === 'about:blank');
    return { chrome, stop };
  } catch (error) {
    await stop();
    const cause = complaint.trim() || describeFailure(error).message;
    throw new Failure('unavailable', `${program} did not start. It must be Chrome, Edge or Chromium. ${cause}`, {
      code: 'cannot_start',
    });
  }
}
