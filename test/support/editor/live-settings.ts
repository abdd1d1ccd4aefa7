import type { Page } from 'playwright-core';
import { eventually } from '../eventually';
import { writeFiles } from '../temp';
import { type Profile, readSettings, type Settings, writeSettings } from './profile';
import type { EditorProgram } from './provision';

// code-server rereads the user's settings file only after writing to it, so a key is bound to a harmless toggle.
const reread = { key: 'ctrl+shift+alt+f9', command: 'editor.action.toggleRenderControlCharacter' };
const rereadKey = 'Control+Shift+Alt+F9';

// Colours that no test shows. The window has read a settings file once that file's colour reaches the page.
const markers = { user: 'debugIcon.stepBackForeground', machine: 'debugIcon.stepOutForeground' };
const colours = 'workbench.colorCustomizations';
let version = 0;

/** Writes the settings that an editor starts with, ready for `changeSettings`. */
export function prepareSettings(profile: Profile, settings: Settings) {
  writeSettings(profile, { 'terminal.integrated.commandsToSkipShell': [reread.command], ...settings });
  writeFiles(profile.userData, { 'User/keybindings.json': JSON.stringify([reread]) });
}

export async function changeSettings(program: EditorProgram, profile: Profile, page: Page, changes: Settings) {
  const colour = `#${String(++version).padStart(6, '0')}`;
  const settings = { ...readSettings(profile), ...changes, [colours]: { [markers.user]: colour } };
  writeSettings(profile, settings, { [colours]: { [markers.machine]: colour } });

  async function shows(marker: string) {
    const style = `getComputedStyle(document.querySelector('.monaco-workbench'))`;
    return (await page.evaluate(`${style}.getPropertyValue('--vscode-${marker.replace('.', '-')}')`)) === colour;
  }

  if (program.kind === 'code-server') {
    await page.keyboard.press(rereadKey);
    await eventually(() => shows(markers.machine));
  }
  await eventually(() => shows(markers.user));
}
