import envPaths from 'env-paths';
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import lockfile from 'proper-lockfile';
import which from 'which';
import { run, startProcess } from '../processes';

const codeServerVersion = '4.114.0';
const desktopVersion = '1.114.0';

/** Outside the checkout, so that clones and worktrees share it. */
export const developmentPaths = envPaths('throughline-dev', { suffix: '' });

export interface EditorProgram {
  kind: 'code-server' | 'desktop';
  /** Opens the editor. */
  command: string[];
  /** Takes `--install-extension`. */
  cli: string[];
  /** The folder of its built-in extensions, where that is known. */
  builtIns?: string;
}

export const findProgram = (...names: string[]) =>
  names.map((name) => which.sync(name, { nothrow: true })).find(Boolean) ?? undefined;

export const hasDisplay = () => process.platform !== 'linux' || !!(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

/** Finds the first of `programs`. If there is none, installs the Debian package as root, or else names the command. */
export async function systemProgram(debianPackage: string, ...programs: string[]) {
  const found = findProgram(...programs);
  if (found) return found;
  const install = ['apt-get', 'install', '--yes', '--no-install-recommends', debianPackage];
  if (process.getuid?.() !== 0 || !findProgram('apt-get')) {
    throw new Error(`${programs[0]} is needed. Install it; on Debian that is: sudo ${install.join(' ')}`);
  }
  console.log(`Installing ${debianPackage}`);
  const options = { quiet: true, env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };
  await run(['apt-get', 'update'], options);
  await run(install, options);
  return which(programs[0]!);
}

export const provisionBrowser = () =>
  systemProgram('chromium', 'chromium', 'chromium-browser', 'google-chrome', 'microsoft-edge');

/** Chromium without a browser's own interface starts in half the time. Any other browser does where there is none. */
export const provisionHeadlessShell = () =>
  systemProgram('chromium-headless-shell', 'chromium-headless-shell').catch(provisionBrowser);

/** What the product's command sandbox needs. macOS has its own, and Windows has none. */
export async function provisionSandbox() {
  if (process.platform !== 'linux') return;
  await systemProgram('bubblewrap', 'bwrap');
  await systemProgram('util-linux', 'nsenter');
}

async function installCodeServer(micromamba: string, prefix: string) {
  const finished = join(prefix, 'installed');
  if (existsSync(finished)) return;
  await mkdir(developmentPaths.cache, { recursive: true });
  const unlock = await lockfile.lock(developmentPaths.cache, { retries: { retries: 600, maxTimeout: 1000 } });
  try {
    if (existsSync(finished)) return;
    console.log(`Installing code-server ${codeServerVersion} into ${prefix}`);
    await rm(prefix, { recursive: true, force: true });
    const wanted = ['--channel', 'conda-forge', `code-server=${codeServerVersion}`];
    await run([micromamba, 'create', '--yes', '--prefix', prefix, ...wanted], { quiet: true });
    await writeFile(finished, '');
  } finally {
    await unlock();
  }
}

const codeServer = (...command: string[]): EditorProgram => ({ kind: 'code-server', command, cli: command });

async function findCodeServer() {
  const micromamba = findProgram('micromamba');
  if (!micromamba) {
    const installed = findProgram('code-server');
    return installed ? codeServer(installed) : undefined;
  }
  const prefix = join(developmentPaths.cache, `code-server-${codeServerVersion}`);
  await installCodeServer(micromamba, prefix);
  const home = join(prefix, 'share', 'code-server');
  // The package's own launcher splits arguments at spaces.
  const program = codeServer(join(prefix, 'bin', 'node'), join(home, 'out', 'node', 'entry.js'));
  return { ...program, builtIns: join(home, 'lib', 'vscode', 'extensions') };
}

async function downloadDesktop(): Promise<EditorProgram> {
  const { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath } = await import('@vscode/test-electron');
  await mkdir(developmentPaths.cache, { recursive: true });
  const executable = await downloadAndUnzipVSCode({ version: desktopVersion, cachePath: developmentPaths.cache }).catch(
    (error) => {
      const advice = hasDisplay() ? '' : ' With micromamba or code-server on the PATH, no download is needed.';
      throw new Error(`VS Code ${desktopVersion} could not be downloaded (${error.message}).${advice}`);
    },
  );
  return { kind: 'desktop', command: [executable], cli: [resolveCliPathFromVSCodeExecutablePath(executable)] };
}

/** code-server where there is no display and it can be had; otherwise desktop VS Code. */
export async function provisionEditor(): Promise<EditorProgram> {
  if (process.platform === 'linux') await systemProgram('procps', 'ps');
  return (hasDisplay() ? undefined : await findCodeServer()) ?? downloadDesktop();
}

/** The variables that desktop VS Code needs to draw, on a virtual display if there is no real one. */
export async function provisionDisplay(): Promise<NodeJS.ProcessEnv> {
  if (process.platform !== 'linux') return {};
  if (hasDisplay()) {
    const { HOME = '', XAUTHORITY = join(HOME, '.Xauthority'), WAYLAND_DISPLAY, XDG_RUNTIME_DIR } = process.env;
    return { XAUTHORITY, WAYLAND_DISPLAY, XDG_RUNTIME_DIR };
  }
  const xvfb = [await systemProgram('xvfb', 'Xvfb'), '-displayfd', '1', '-screen', '0', '1600x1000x24', '-terminate'];
  return { DISPLAY: `:${await startProcess(xvfb, process.env).printed(/^(\d+)$/m)}` };
}
