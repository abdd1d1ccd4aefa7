import * as vscode from 'vscode';
import { listModels } from '../../adapters/anthropic/catalog';
import { type Endpoint } from '../../core/endpoint';
import type { Service } from '../../core/failure';
import { SERVICES } from '../../core/services';
import { connectionIntentSchema } from '../../protocol/panel';
import type { Feature } from '../commands';
import type { Panel } from '../panel';
import { promptForKey } from './key-prompt';
import { ALL_SERVICES, type Keys } from './keys';
import { isLinearConnectInstalled, signInWithLinearConnect, trialTracker } from './linear-connect';

const KEY_TESTS: Record<Service, (endpoint: Endpoint) => Promise<unknown>> = {
  anthropic: listModels,
  linear: ({ key, url }) => trialTracker({ kind: 'apiKey', token: key }, url).viewer(),
};

async function pickWayToLinear(): Promise<'key' | 'linearConnect' | undefined> {
  const ways = [
    { label: '$(key) Paste an API key', way: 'key' as const },
    { label: '$(account) Sign in with Linear Connect', way: 'linearConnect' as const },
  ];
  return (await vscode.window.showQuickPick(ways, { title: 'Connect Linear' }))?.way;
}

/** Connecting and signing out. */
export function startConnections(keys: Keys, panel: Panel): Feature<'connections'> {
  async function showStatus(): Promise<void> {
    const [anthropic, linear] = await Promise.all([keys.source('anthropic'), keys.source('linear')]);
    panel.update({ connected: { anthropic: anthropic !== undefined, linear: linear !== undefined } });
    // Ticks the walkthrough's first step, however the key came.
    await vscode.commands.executeCommand('setContext', 'throughline.connected', (anthropic ?? linear) !== undefined);
  }

  async function connect(service: Service): Promise<void> {
    const url = keys.url(service);
    const way = service === 'linear' && isLinearConnectInstalled() ? await pickWayToLinear() : 'key';
    if (!way) return;
    if (way === 'linearConnect') {
      await signInWithLinearConnect(url);
      await keys.useLinearConnect();
    } else {
      const key = await promptForKey(service, (candidate) => KEY_TESTS[service]({ key: candidate, url }));
      if (key === undefined) return;
      await keys.store(service, key);
    }
    vscode.window.setStatusBarMessage(`$(check) ${SERVICES[service].name} is connected`, 4_000);
  }

  async function signOut(): Promise<void> {
    const choices = ALL_SERVICES.map((service) => ({ label: SERVICES[service].name, services: [service] }));
    const both = { label: 'Both', services: ALL_SERVICES };
    const choice = await vscode.window.showQuickPick([...choices, both], { title: 'Sign out of' });
    for (const service of choice?.services ?? []) {
      await keys.forget(service);
      if ((await keys.source(service)) !== 'environment') continue;
      const { name, keyVariable } = SERVICES[service];
      void vscode.window.showInformationMessage(`${name} stays connected while ${keyVariable} is set.`);
    }
  }

  panel.handle(connectionIntentSchema, { connect: ({ service }) => connect(service) });
  const subscription = keys.onDidChange(showStatus);
  void showStatus();

  return {
    commands: { setAnthropicKey: () => connect('anthropic'), connectLinear: () => connect('linear'), signOut },
    dispose: () => void subscription.dispose(),
  };
}
