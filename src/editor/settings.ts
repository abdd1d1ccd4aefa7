import * as vscode from 'vscode';
import * as z from 'zod';
import { priceSchema } from '../core/cost';
import { Failure } from '../core/failure';

const name = z.string().trim().min(1);
const names = z.array(z.string());

const schemas = {
  model: name,
  'limits.steps': z.int().positive(),
  'limits.usd': z.number().positive(),
  'limits.tokens': z.int().positive(),
  prices: z.record(z.string(), priceSchema),
  secretFiles: names,
  'chat.maxSearches': z.int().nonnegative(),
  'resources.model': name,
  'resources.maxSearches': z.int().positive(),
  'resources.allowedDomains': names,
  'resources.blockedDomains': names,
  'resources.automatic': z.enum(['off', 'find', 'findAndPost']),
  'resources.dailyBudget': z.number().nonnegative(),
  'plan.issueCount': z.int().nonnegative(),
  'commands.allowedHosts': names,
  'browser.path': z.string(),
  // Each server is checked on its own, so that one bad entry does not stop the others.
  mcpServers: z.record(z.string(), z.unknown()),
  'anthropic.baseUrl': z.string(),
  'linear.apiUrl': z.string(),
};

type Settings = { [Key in keyof typeof schemas]: z.infer<(typeof schemas)[Key]> };

/** A bad value is an error and not a silent default, since several of these are caps and guards. */
export function setting<Key extends keyof Settings>(key: Key): Settings[Key] {
  const parsed = schemas[key].safeParse(vscode.workspace.getConfiguration('throughline').get(key));
  if (parsed.success) return parsed.data as Settings[Key];
  throw new Failure('refused', `The setting throughline.${key} is not valid. ${z.prettifyError(parsed.error)}`);
}

export async function changeSetting<Key extends keyof Settings>(key: Key, value: Settings[Key]): Promise<void> {
  await vscode.workspace.getConfiguration('throughline').update(key, value, vscode.ConfigurationTarget.Global);
}

export function onSettingChange(key: keyof Settings, listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration(`throughline.${key}`)) listener();
  });
}
