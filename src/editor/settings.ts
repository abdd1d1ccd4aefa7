import * as vscode from 'vscode';
import { checkSetting, type Settings } from '../base/settings';

const known = new Map<string, unknown>();
// This listens first, so every other listener reads the new values.
vscode.workspace.onDidChangeConfiguration(() => known.clear());

/** Reads from the editor's settings only once until they change, since each reading copies a part of them. */
export function fromSettings<T>(name: string, read: () => T): T {
  if (!known.has(name)) known.set(name, read());
  return known.get(name) as T;
}

export function setting<Key extends keyof Settings>(key: Key): Settings[Key] {
  return fromSettings(key, () => checkSetting(key, vscode.workspace.getConfiguration('throughline').get(key)));
}

export async function changeSetting<Key extends keyof Settings>(key: Key, value: Settings[Key]): Promise<void> {
  await vscode.workspace.getConfiguration('throughline').update(key, value, vscode.ConfigurationTarget.Global);
}

export function onSettingChange(key: keyof Settings, listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration(`throughline.${key}`)) listener();
  });
}
