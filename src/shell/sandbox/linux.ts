import type { Readable } from 'node:stream';
import which from 'which';
import { signalGroup } from '../../base/processes';
import { createGateway, type Reach } from '../network/gateway';
import { bridgeLoopback, type Serving } from '../network/loopback';
import { serveNames } from '../network/names';
import { openNamespace } from '../network/namespace';
import { proxyEnv } from '../network/reach';
import { launchProgram } from '../platform';
import type { SessionFolder } from '../session/session-folder';
import type { Denied } from '../types';
import type { Confiner } from './confiner';
import { overlaysIn } from './linux-overlays';
import { createRoot } from './linux-root';

const PROXY_HOST = '127.53.0.2';

const ISOLATION = `--unshare-user --unshare-pid --unshare-ipc --cap-drop ALL --new-session --die-with-parent --info-fd 3
  --uid ${String(process.getuid?.())} --gid ${String(process.getgid?.())}`.split(/\s+/);

export async function openLinux(
  session: SessionFolder,
  reach: () => Reach,
  onDenied: (denied: Denied) => void,
): Promise<Confiner> {
  const [bwrap, bash] = [which.sync('bwrap'), which.sync('bash')];
  const namespace = await openNamespace(bwrap);
  const root = createRoot(session);
  const gateway = createGateway(reach, onDenied);
  const loopback = bridgeLoopback(namespace, gateway);
  await serveNames(namespace, gateway, () => reach().hosts, onDenied);
  let proxyPort: number | undefined;

  async function proxy(): Promise<string> {
    if (proxyPort === undefined) {
      const server = await namespace.listen({ host: PROXY_HOST, port: 0 });
      server?.on('connection', (socket) => gateway.proxy.emit('connection', socket));
      const address = server?.address();
      proxyPort = typeof address === 'object' ? address?.port : undefined;
    }
    return `http://${PROXY_HOST}:${String(proxyPort)}`;
  }

  return {
    canMount: true,
    home: root.home,
    overlay: overlaysIn(namespace, session),
    shows: (view, path) => root.shows(view, path),
    async launch(command, view, onPorts) {
      const serving: Serving | undefined = onPorts && { pid: undefined, onPorts };
      const env = { ...view.env, TMPDIR: '/tmp', ...(reach().needsProxy && proxyEnv(await proxy())) };
      const args = [
        ...namespace.enter,
        bwrap,
        ...ISOLATION,
        ...root.prepare(view),
        '--chdir',
        view.cwd,
        bash,
        '-c',
        '--',
        command,
      ];
      const leave = await loopback.join(serving);
      const launched = launchProgram(args, { cwd: '/', env, scratch: session.path }, true);
      let first: number | undefined;
      (launched.child.stdio[3] as Readable).on('data', (info: Buffer) => {
        first ??= Number(/"child-pid": (\d+)/.exec(info.toString())?.[1]) || undefined;
        if (serving) serving.pid = first;
      });
      return { ...launched, interrupt: () => first && signalGroup(first, 'SIGTERM'), release: leave };
    },
    close: () => namespace.close(),
  };
}
