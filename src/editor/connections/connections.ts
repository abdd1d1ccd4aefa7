import * as vscode from 'vscode';
import { listModels } from '../../agent/anthropic/catalog';
import { type Endpoint } from '../../base/connections/endpoint';
import { SERVICES } from '../../base/connections/services';
import type { Service } from '../../base/failure';
import { connectionIntentSchema } from '../../protocol/panel';
import type { Feature } from '../commands';
import type { GitHubLogins } from '../github/credentials';
import { commandToFix } from '../notify';
import type { Panel } from '../panel';
import { changeSetting, setting } from '../settings';
import { editGatewayHeaders } from './gateway-headers';
import { promptForKey, promptForWorkspace } from './key-prompt';
import { ALL_SERVICES, type Keys } from './keys';
import { isLinearConnectInstalled, signInWithLinearConnect, trialTracker } from './linear-connect';

const KEY_TESTS: Record<Service, (endpoint: Endpoint) => Promise<unknown>> = {
  anthropic: listModels,
  linear: ({ key, ...way }) => trialTracker({ kind: 'apiKey', token: key }, way).viewer(),
};

async function pickWayToLinear(): Promise<'key' | 'linearConnect' | undefined> {
  const ways = [
    { label: '$(key) Paste an API key', way: 'key' as const },
    { label: '$(account) Sign in with Linear Connect', way: 'linearConnect' as const },
  ];
  return (await vscode.window.showQuickPick(ways, { title: 'Connect Linear' }))?.way;
}

/** Connecting and signing out. */
export function startConnections(keys: Keys, logins: GitHubLogins, panel: Panel): Feature<'connections'> {
  async function showStatus(): Promise<void> {
    const [anthropic, linear] = await Promise.all([keys.has('anthropic'), keys.has('linear')]);
    panel.update({ connected: { anthropic, linear } });
    // Ticks the walkthrough's first step, however the key came.
    await vscode.commands.executeCommand('setContext', 'throughline.connected', anthropic || linear);
  }

  /** Whether the user gave an id with which the key works. */
  async function setWorkspace(key: string): Promise<boolean> {
    const test = async (id: string): Promise<unknown> => listModels(await keys.endpointWith('anthropic', key, id));
    const id = await promptForWorkspace(setting('anthropic.workspaceId'), test);
    if (id !== undefined) await changeSetting('anthropic.workspaceId', id);
    return id !== undefined;
  }

  async function setAnthropicWorkspace(): Promise<void> {
    const { key } = await keys.find('anthropic');
    if (!key) return connect('anthropic');
    if (await setWorkspace(key)) vscode.window.setStatusBarMessage('$(check) The workspace id is saved', 4_000);
  }

  async function connect(service: Service): Promise<void> {
    const url = keys.url(service);
    const way = service === 'linear' && isLinearConnectInstalled() ? await pickWayToLinear() : 'key';
    if (!way) return;
    if (way === 'linearConnect') {
      await signInWithLinearConnect({ url, fetch: keys.network.fetch });
      await keys.useLinearConnect();
    } else {
      const given = await promptForKey(service, async (key) =>
        KEY_TESTS[service](await keys.endpointWith(service, key)),
      );
      if (!given || (given.needsWorkspace && !(await setWorkspace(given.key)))) return;
      await keys.store(service, given.key);
    }
    vscode.window.setStatusBarMessage(`$(check) ${SERVICES[service].name} is connected`, 4_000);
  }

  async function signOut(): Promise<void> {
    const choices = ALL_SERVICES.map((service) => ({ label: SERVICES[service].name, services: [service] }));
    const both = { label: 'Both', services: ALL_SERVICES };
    const github = { label: 'GitHub', services: [] };
    const all = [...choices, both, ...((await logins.sites()).length > 0 ? [github] : [])];
    const choice = await vscode.window.showQuickPick(all, { title: 'Sign out of' });
    if (choice === github) await logins.forget();
    for (const service of choice?.services ?? []) {
      await keys.forget(service);
      const { key, variable } = await keys.find(service);
      if (!key || !variable) continue;
      void vscode.window.showInformationMessage(`${SERVICES[service].name} stays connected while ${variable} is set.`);
    }
  }

  panel.handle(connectionIntentSchema, {
    connect: async ({ service, fix }) =>
      fix ? vscode.commands.executeCommand(...commandToFix(fix)) : connect(service),
  });
  const subscription = keys.onDidChange(showStatus);
  void showStatus();

  return {
    commands: {
      setAnthropicKey: () => connect('anthropic'),
      setAnthropicWorkspace,
      setGatewayHeaders: () => editGatewayHeaders(keys),
      connectLinear: () => connect('linear'),
      signOut,
    },
    dispose: () => void subscription.dispose(),
  };
}
