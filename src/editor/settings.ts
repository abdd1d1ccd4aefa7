import * as vscode from 'vscode';
import { checkSetting, type Settings } from '../base/settings';

export function setting<Key extends keyof Settings>(key: Key): Settings[Key] {
  return checkSetting(key, vscode.workspace.getConfiguration('throughline').get(key));
}

export async function changeSetting<Key extends keyof Settings>(key: Key, value: Settings[Key]): Promise<void> {
  await vscode.workspace.getConfiguration('throughline').update(key, value, vscode.ConfigurationTarget.Global);
}

export function onSettingChange(key: keyof Settings, listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration(`throughline.${key}`)) listener();
  });
}
