import * as vscode from 'vscode';
import { listModels } from '../agent/anthropic/catalog';
import { priceOf } from '../base/cost';
import type { Keys } from './connections/keys';
import { changeSetting, setting } from './settings';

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
