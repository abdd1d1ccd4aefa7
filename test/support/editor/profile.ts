import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../../package.json';
import { vsixPath } from '../paths';
import { run } from '../processes';
import { cleanEnv, tempFolder, writeFiles } from '../temp';
import type { EditorProgram } from './provision';

export type Settings = Record<string, unknown>;

export interface Profile {
  userData: string;
  extensions: string;
}

/** No prompts, tours or network requests of the editor's own. */
export const quietSettings: Settings = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'git.openRepositoryInParentFolders': 'never',
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'remote.autoForwardPorts': false,
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'update.mode': 'none',
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
};

export const profileArguments = ({ userData, extensions }: Profile) => [
  `--user-data-dir=${userData}`,
  `--extensions-dir=${extensions}`,
];

/** Keeps a throwaway desktop editor away from the system's keychain and from first-run pages. */
export const desktopArguments = [
  '--password-store=basic',
  '--use-mock-keychain',
  '--skip-welcome',
  '--skip-release-notes',
  '--disable-updates',
];

const isMachineSetting = ([key]: [string, unknown]) =>
  (manifest.contributes.configuration.properties as Record<string, { scope?: string }>)[key]?.scope === 'machine';

/** code-server reads settings of machine scope from a second file, which also gets `machineOnly`. */
export function writeSettings({ userData }: Pick<Profile, 'userData'>, settings: Settings, machineOnly: Settings = {}) {
  const machine = { ...Object.fromEntries(Object.entries(settings).filter(isMachineSetting)), ...machineOnly };
  writeFiles(userData, {
    'User/settings.json': JSON.stringify(settings, null, 2),
    'Machine/settings.json': JSON.stringify(machine, null, 2),
  });
}

export const readSettings = ({ userData }: Profile): Settings =>
  JSON.parse(readFileSync(join(userData, 'User', 'settings.json'), 'utf8'));

/** Installs throughline.vsix into a new extensions folder. */
export async function installPackage(program: EditorProgram) {
  if (!existsSync(vsixPath)) throw new Error('There is no throughline.vsix yet. Run `npm run package`.');
  const profile = { userData: tempFolder(), extensions: tempFolder() };
  const env = cleanEnv({ EXTENSIONS_GALLERY: '{}' });
  await run([...program.cli, ...profileArguments(profile), '--install-extension', vsixPath], { env, quiet: true });
  return profile.extensions;
}
