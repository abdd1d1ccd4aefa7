import * as vscode from 'vscode';
import type { Limits } from '../agent/agent';
import { listModels } from '../agent/anthropic/catalog';
import { createAnthropicModel } from '../agent/anthropic/model';
import type { Model } from '../agent/model';
import { priceOf } from '../base/cost';
import type { Keys } from './connections/keys';
import { changeSetting, setting } from './settings';

/** Gives the model that the settings name. It is kept while they stay the same, to look its limits up only once. */
export function chatModel(keys: Keys): () => Promise<Model> {
  let latest: { key: string; model: Model } | undefined;
  return async () => {
    const args = [await keys.endpoint('anthropic'), setting('model'), setting('prices')] as const;
    const key = JSON.stringify(args);
    if (latest?.key !== key) latest = { key, model: createAnthropicModel(...args) };
    return latest.model;
  };
}

export function turnLimits(): Limits {
  return { steps: setting('limits.steps'), usd: setting('limits.usd'), tokens: setting('limits.tokens') };
}

export async function selectModel(keys: Keys): Promise<void> {
  const current = setting('model');
  const choices = listModels(await keys.endpoint('anthropic')).then((models) => [
    ...models.map(({ id, name, deprecated }) => {
      const price = priceOf(id, setting('prices'));
      const cost = price ? `$${price.input} in, $${price.output} out per million tokens` : 'Price unknown';
      return {
        id,
        label: name,
        description: [id, id === current && 'current', deprecated && 'deprecated'].filter(Boolean).join(' · '),
        detail: cost,
      };
    }),
    { id: undefined, label: 'Another model…', alwaysShow: true },
  ]);
  const choice = await vscode.window.showQuickPick(choices, { title: 'Select Model', matchOnDescription: true });
  if (!choice) return;
  const id = choice.id ?? (await vscode.window.showInputBox({ title: 'Model id', value: current }))?.trim();
  if (id) await changeSetting('model', id);
}
