import * as vscode from 'vscode';
import * as z from 'zod';
import { createNetwork, type Network, type NetworkSettings } from '../../base/connections/network';
import { describeFailure } from '../../base/failure';
import { fromSettings, setting } from '../settings';
import { plainText } from '../text';

export interface EditorNetwork extends Network {
  /** The environment for commands. It is one object, which follows the settings. */
  env(): NodeJS.ProcessEnv;
  readonly onDidChange: vscode.Event<void>;
  dispose(): void;
}

// The editor lets no repository set these.
const httpSchema = z.object({
  proxy: z.string().trim().catch(''),
  noProxy: z.array(z.string()).catch([]),
  proxySupport: z.string().catch('override'),
  fetchAdditionalSupport: z.boolean().catch(true),
});

/**
 * The editor's `fetch` follows `http.proxy`, the proxy variables and the system's settings, and can log in to a proxy
 * with Kerberos or a dialog. So it does the routing wherever it can. It passes over NODE_EXTRA_CA_CERTS.
 */
function readSettings(): NetworkSettings {
  const http = fromSettings('http', () => httpSchema.parse(vscode.workspace.getConfiguration().get('http')));
  const own = setting('network.proxy');
  const isOn = http.proxySupport !== 'off';
  return {
    variables: (name) => process.env[name]?.trim(),
    proxy: own || (isOn ? http.proxy : ''),
    noProxy: [...setting('network.noProxy'), ...http.noProxy],
    certificates: setting('network.certificates'),
    hostRoutes(proxy, hasCertificates) {
      if (own || !isOn || !http.fetchAdditionalSupport || (proxy && !proxy.includes('://'))) return false;
      // With our certificates it stands back when its support is only "on", and it never checks a proxy against them.
      return !hasCertificates || (http.proxySupport !== 'on' && !proxy.startsWith('https:'));
    },
  };
}

export function createEditorNetwork(): EditorNetwork {
  const network = createNetwork(readSettings);
  const changed = new vscode.EventEmitter<void>();
  let env: NodeJS.ProcessEnv | undefined;

  function fill(target: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    for (const name of Object.keys(target)) Reflect.deleteProperty(target, name);
    Object.assign(target, process.env);
    try {
      return Object.assign(target, network.variables());
    } catch (error) {
      // Throwing would keep the panel from starting.
      void vscode.window.showWarningMessage(plainText(describeFailure(error).message));
      return target;
    }
  }

  const watcher = vscode.workspace.onDidChangeConfiguration((event) => {
    if (!['http', 'throughline.network'].some((section) => event.affectsConfiguration(section))) return;
    if (env) fill(env);
    changed.fire();
  });

  return {
    ...network,
    env: () => (env ??= fill({})),
    onDidChange: changed.event,
    dispose: () => void vscode.Disposable.from(changed, watcher).dispose(),
  };
}
