import * as esbuild from 'esbuild';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { desktopArguments, profileArguments, quietSettings, writeSettings } from '../test/support/editor/profile';
import { provisionDisplay, provisionEditor } from '../test/support/editor/provision';
import { openWindow } from '../test/support/editor/window';
import { eventually } from '../test/support/eventually';
import { repositoryRoot, resultsFolder } from '../test/support/paths';
import { cleanEnv, tempFolder } from '../test/support/temp';

// Inside the extension's folder, so that the tests get the extension's own `vscode`, and two levels down like
// test/support, so that paths.ts holds.
const bundle = join(repositoryRoot, '.cache', 'host', 'tests.js');

// Longer than mocha lets a test run, so only a host that died or never started is this quiet.
const longestSilence = 150_000;

async function bundleTests(files: string[]): Promise<void> {
  const requires = files.map((file) => `require(${JSON.stringify(file)});`).join('');
  const contents = `exports.run = () => require('./test/support/mocha/in-host').runInHost(() => { ${requires} });`;
  await esbuild.build({
    stdin: { contents, resolveDir: repositoryRoot },
    outfile: bundle,
    bundle: true,
    platform: 'node',
    packages: 'external',
    supported: { 'dynamic-import': false },
    logLevel: 'silent',
  });
}

/** Prints what the tests write to `output` until `finished`. */
async function follow(output: string, finished: () => boolean): Promise<void> {
  let printed = 0;
  for (let done = false; !done;) {
    await eventually(() => finished() || readFileSync(output).length > printed, longestSilence).catch(() => {
      throw new Error('No results arrived from the extension host.');
    });
    done = finished();
    const bytes = readFileSync(output);
    process.stdout.write(bytes.subarray(printed));
    printed = bytes.length;
  }
}

/** Runs mocha inside a real extension host, on an empty folder. The results are written to `resultsFile`. */
export async function runHostSuite(files: string[], grep: string | undefined, resultsFile: string): Promise<void> {
  const [program] = await Promise.all([provisionEditor(), bundleTests(files)]);
  const output = join(tempFolder({ output: '' }), 'output');
  const workspace = tempFolder();
  const profile = { userData: tempFolder(), extensions: tempFolder() };
  writeSettings(profile, quietSettings);
  const env = cleanEnv({
    THROUGHLINE_TEST_OUTPUT: output,
    THROUGHLINE_TEST_RESULTS: resultsFile,
    THROUGHLINE_TEST_GREP: grep,
    THROUGHLINE_REFERENCE_DIR: process.env.THROUGHLINE_REFERENCE_DIR,
  });
  const paths = { extensionDevelopmentPath: repositoryRoot, extensionTestsPath: bundle };
  const finished = (): boolean => existsSync(resultsFile);

  if (program.kind === 'desktop') {
    const { runTests } = await import('@vscode/test-electron');
    // runTests starts from this process's environment.
    const unset = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
    const running = runTests({
      ...paths,
      vscodeExecutablePath: program.command[0],
      launchArgs: [workspace, ...profileArguments(profile), ...desktopArguments],
      extensionTestsEnv: { ...unset, ...env, ...(await provisionDisplay()) },
    });
    await Promise.all([running, follow(output, finished)]);
    return;
  }

  const window = await openWindow(program, { profile, env, workspace, payload: paths });
  try {
    await follow(output, finished);
  } catch (error) {
    console.error(window.process.output());
    await window.page.screenshot({ path: join(resultsFolder, 'failed-host.png') });
    throw error;
  } finally {
    await window.close();
  }
}
