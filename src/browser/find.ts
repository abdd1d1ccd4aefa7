import { homedir } from 'node:os';
import { join } from 'node:path';
import which from 'which';
import { Failure } from '../base/failure';

const ON_PATH = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser', 'microsoft-edge'];

function usualPlaces(): string[] {
  if (process.platform === 'darwin') {
    return ['/Applications', join(homedir(), 'Applications')].flatMap((folder) =>
      ['Google Chrome', 'Microsoft Edge', 'Chromium'].map((app) => join(folder, `${app}.app/Contents/MacOS`, app)),
    );
  }
  if (process.platform !== 'win32') return [...ON_PATH, '/opt/google/chrome/chrome', '/opt/microsoft/msedge/msedge'];
  const { env } = process;
  const programs = [
    'Google/Chrome/Application/chrome',
    'Microsoft/Edge/Application/msedge',
    'Chromium/Application/chrome',
  ];
  return programs.flatMap((program) =>
    [env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA].flatMap((folder) =>
      folder ? [join(folder, `${program}.exe`)] : [],
    ),
  );
}

/** `configured` is the user's setting: a path or a program's name, or empty for the usual places. */
export async function findBrowser(configured: string): Promise<string> {
  const wanted = configured
    .trim()
    .replace(/^"(.*)"$/, '$1')
    .replace(/^~(?=[/\\])/, () => homedir());
  const program = wanted.replace(/([^/]+)\.app\/?$/, '$1.app/Contents/MacOS/$1');
  for (const candidate of program ? [program] : usualPlaces()) {
    const found = await which(candidate, { nothrow: true });
    if (found) return found;
  }
  throw new Failure(
    'unavailable',
    wanted
      ? `There is no program at ${wanted}. Correct the setting throughline.browser.path, or clear it.`
      : 'No browser was found. Install Chrome (https://www.google.com/chrome), Edge or Chromium, ' +
          'or set throughline.browser.path to one.',
    { code: 'cannot_start' },
  );
}
