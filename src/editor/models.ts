import * as vscode from 'vscode';
import { assumedFacts, listModels, type ModelFacts } from '../agent/anthropic/catalog';
import { priceOf } from '../base/cost';
import type { Settings } from '../base/settings';
import type { Keys } from './connections/keys';
import { changeSetting, setting } from './settings';

const EFFORT_HINTS: Partial<Record<Settings['effort'], string>> = {
  default: 'The model’s own',
  low: 'Quickest and cheapest',
  max: 'Slowest and most thorough',
};

interface Choice extends vscode.QuickPickItem {
  choose(): Promise<void>;
}

/** Offers the models, and the efforts of the current one. */
export async function selectModel(keys: Keys): Promise<void> {
  const current = setting('model');
  const choices = listModels(await keys.endpoint('anthropic')).then((models): Choice[] => {
    const factsOf = (id: string): ModelFacts => models.find((it) => it.id === id) ?? assumedFacts(id);
    const { efforts } = factsOf(current);
    const effort = { label: 'Effort…', description: setting('effort'), choose: () => selectEffort(efforts) };
    async function typeId(): Promise<void> {
      const id = (await vscode.window.showInputBox({ title: 'Model id', value: current }))?.trim();
      if (id) await useModel(factsOf(id));
    }
    return [
      ...(efforts.length > 0 ? [effort] : []),
      ...models.map((model) => choiceOf(model, current)),
      { label: 'Another model…', alwaysShow: true, choose: typeId },
    ];
  });
  await (await vscode.window.showQuickPick(choices, { title: 'Select Model', matchOnDescription: true }))?.choose();
}

function choiceOf(model: ModelFacts, current: string): Choice {
  const { id, name, deprecated } = model;
  const price = priceOf(id, setting('prices'));
  return {
    label: name,
    description: [id, id === current && 'current', deprecated && 'deprecated'].filter(Boolean).join(' · '),
    detail: price ? `$${price.input} in, $${price.output} out per million tokens` : 'Price unknown',
    choose: () => useModel(model),
  };
}

async function useModel({ id, efforts }: ModelFacts): Promise<void> {
  await changeSetting('model', id);
  // The panel would go on showing an effort that is not used.
  if (!['default', ...efforts].includes(setting('effort'))) await changeSetting('effort', 'default');
}

async function selectEffort(efforts: ModelFacts['efforts']): Promise<void> {
  const choices = (['default', ...efforts] as const).map((label) => ({
    label,
    description: [EFFORT_HINTS[label], label === setting('effort') && 'current'].filter(Boolean).join(' · '),
  }));
  const choice = await vscode.window.showQuickPick(choices, { title: 'Effort' });
  if (choice) await changeSetting('effort', choice.label);
}
