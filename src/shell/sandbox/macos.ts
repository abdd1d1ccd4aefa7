import { matchesDomainPatternWithPort } from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js';
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { PLAIN_MODE } from '../../base/file-state';
import { isWithin } from '../../base/paths';
import { openTree } from '../draft/tree';
import { createGateway, type Reach } from '../network/gateway';
import { platformOf } from '../platform';
import type { SessionFolder } from '../session/session-folder';
import type { Denied } from '../types';
import type { Confiner, View } from './confiner';
import { existing, isInAny } from './paths';

const PRIVATE_FOLDERS = ['/Users', '/Volumes', '/private/tmp', '/private/var/tmp', '/private/var/root'];
const DEVICES = ['/dev/null', '/dev/tty', '/dev/stdout', '/dev/stderr', '/dev/dtracehelper', '/dev/fd'];
/** The line of the runtime's profile that follows its rules for the network. */
const AFTER_NETWORK = '; File read\n';

/** The runtime takes every path that it allows for a glob, and a folder such as `[id]` would then match nothing. */
const allowing = (path: string): string[] =>
  /[[\]*?]/.test(path) ? ['', '/**'].map((end) => path.replace(/[[\]*]/g, '?') + end) : [path];

interface Seatbelt {
  view: View;
  /** The session's own home and temporary folder. */
  own: string[];
  /** The user's files, wherever the view does not show them. */
  unreadable: string[];
  /** The system's temporary folder for this user, which `mktemp` and Xcode's tools use whatever TMPDIR says. */
  usersTemp: string;
  closedPorts: number[];
  proxy: { port: number; password: string };
}

export function inSeatbelt(
  command: string,
  { view, own, unreadable, usersTemp, closedPorts, proxy }: Seatbelt,
): string {
  const sources = (isWritable: boolean): string[] =>
    view.mounts.flatMap((it) => (it.isWritable === isWritable ? it.source : []));
  const temporary = ['tmp.*', 'tmp.*/**', 'xcrun_db*'].map((name) => join(usersTemp, name));
  const writable = [...[...own, ...sources(true)].flatMap(allowing), ...temporary];
  const wrapped = wrapCommandWithSandboxMacOS({
    command,
    needsNetworkRestriction: true,
    httpProxyPort: proxy.port,
    proxyAuthToken: proxy.password,
    javaAgentJarPath: join(__dirname, 'srt-proxy-agent.jar'),
    allowLocalBinding: true,
    allowUnixSockets: own,
    allowMachLookup: ['com.apple.FSEvents'],
    allowPty: true,
    readConfig: { denyOnly: [], allowWithinDeny: [...writable, ...sources(false).flatMap(allowing)] },
    // Only these are taken as they are spelled.
    degradeToDenyPaths: [...unreadable, usersTemp, ...view.hidden],
    writeConfig: {
      allowOnly: [...writable, ...DEVICES],
      denyWithinAllow: sources(false)
        .filter((path) => isInAny(sources(true), path))
        .flatMap(allowing),
    },
  });
  const closed = closedPorts.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))\n`);
  return wrapped.replace(AFTER_NETWORK, closed.join('') + AFTER_NETWORK);
}

/** Confines commands on macOS, where nothing can be mounted. Tools and caches are links in a new home; the rest is denied. */
export async function openMacos(
  session: SessionFolder,
  projects: readonly string[],
  reach: () => Reach,
  onDenied: (denied: Denied) => void,
): Promise<Confiner> {
  const password = randomUUID();
  const { proxy } = createGateway(reach, onDenied, password);
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const { port } = proxy.address() as AddressInfo;
  const [home, temp] = [session.make('home'), session.make('tmp')];
  const unreadable = existing([...PRIVATE_FOLDERS, homedir(), ...projects]);
  const [usersTemp = tmpdir()] = existing([execFileSync('getconf', ['DARWIN_USER_TEMP_DIR']).toString().trim()]);
  // The runtime guards the settings in its working folder, and the view names what to guard.
  process.chdir(session.make('empty'));
  process.env.CLAUDE_CODE_TMPDIR = temp;

  function usersPorts(): number[] {
    const listening = execFileSync('netstat', ['-an', '-p', 'tcp'])
      .toString()
      .matchAll(/\.(\d+) +\S+ +LISTEN/g);
    const isOpen = (it: number): boolean =>
      reach().hosts.some((host) => matchesDomainPatternWithPort('localhost', it, host));
    return [...new Set(Array.from(listening, ([, it]) => Number(it)))].filter((it) => it !== port && !isOpen(it));
  }

  return {
    canMount: false,
    home: { seenAt: home, path: home },
    overlay: () => Promise.resolve(undefined),
    shows: ({ mounts, hidden }, path) =>
      !isInAny(hidden, path) && (!isInAny(unreadable, path) || mounts.some(({ source }) => isWithin(source, path))),
    launch(command, view) {
      for (const { source, target } of view.mounts.filter(
        (it) => it.source !== it.target && isWithin(session.path, it.target),
      )) {
        const link = { bytes: Buffer.from(source), mode: PLAIN_MODE, isLink: true };
        openTree(session.path).write(target.slice(session.path.length + 1), link);
      }
      const closedPorts = usersPorts();
      const wrapped = inSeatbelt(command, {
        view,
        own: [home, temp],
        unreadable,
        usersTemp,
        closedPorts,
        proxy: { port, password },
      });
      // pip would ask the system's certificate service, which can reach any host and so is denied.
      const env = { PIP_USE_DEPRECATED: 'legacy-certs', ...view.env, BASH_ENV: undefined };
      const steps = view.env.BASH_ENV ? `BASH_ENV=${view.env.BASH_ENV} ` : '';
      const launched = platformOf('darwin').launch(steps + wrapped, { cwd: view.cwd, env, scratch: session.path });
      return Promise.resolve({ ...launched, closedPorts, release: () => Promise.resolve() });
    },
    close: () => Promise.resolve(void proxy.close()),
  };
}
