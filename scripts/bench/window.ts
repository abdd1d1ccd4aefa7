import { join } from 'node:path';
import manifest from '../../package.json';
import { startLinear } from '../../test/stand-ins/linear';
import { type Editor, launchEditor } from '../../test/support/editor';
import { eventually } from '../../test/support/eventually';
import { tempFolder, writeFiles } from '../../test/support/temp';
import { type Figure, median, type Options, shown } from './figures';
import { range, sourceFile, sourcePath } from './sources';

/** Runs a script in the panel's page. Scripts are text, since tsx adds helpers to functions that the page lacks. */
export async function inPanel<T>(editor: Editor, script: string): Promise<T> {
  const body = await editor.panel.locator('body').elementHandle();
  return (await body!.ownerFrame())!.evaluate<T>(script);
}

async function afterEachReload<T>(editor: Editor, rounds: number, read: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < rounds) {
    await editor.reload();
    results.push(await read());
  }
  return results;
}

function emptyExtension(): string {
  const { engines } = manifest;
  const activationEvents = ['onStartupFinished'];
  const fields = { name: 'empty', displayName: 'Empty', publisher: 'bench', version: '1.0.0', main: 'main.js' };
  return writeFiles(join(tempFolder(), 'bench.empty'), {
    'package.json': JSON.stringify({ ...fields, engines, activationEvents }),
    'main.js': 'exports.activate = () => {};',
  });
}

/** The editor's own figure, which covers loading the code and calling `activate`. */
export async function activation({ scale, rounds }: Options): Promise<Figure[]> {
  const files = Object.fromEntries(range(100 * scale).map((index) => [sourcePath(index), sourceFile(index)]));
  const editor = await launchEditor({ files, extensions: [emptyExtension()], openPanel: false });
  await editor.page.setViewportSize({ width: 1280, height: 1400 });

  async function timeOf(name: string): Promise<number> {
    const row = editor.page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: name });
    const text = await row.locator('.activation-time', { hasText: /\d+ms/ }).innerText();
    return Number(/(\d+)ms/.exec(text)![1]);
  }

  const times = await afterEachReload(editor, rounds, async () => {
    await editor.runCommand('Developer: Show Running Extensions');
    return Promise.all([timeOf(manifest.displayName), timeOf('Empty')]);
  }).finally(editor.close);
  const against = { name: 'an empty extension', value: median(times.map(([, empty]) => empty)), ratio: 2 };
  return [{ name: 'Activation', unit: 'ms', value: median(times.map(([ours]) => ours)), against, limit: 50 }];
}

// The panel adds <main> and says that it is ready in one go. A task queued from a frame runs once that is painted.
const TIME_FIRST_ISSUE = `{
  let readyAt;
  const observer = new MutationObserver(() => {
    if (document.querySelector('body > main')) readyAt ??= performance.now();
    if (!document.querySelector('.issue-line')) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => (window.paintTime = performance.now() - readyAt)));
  });
  // The frame's first document is replaced. The editor gives the real one this function before any script of ours.
  Object.defineProperty(window, 'acquireVsCodeApi', {
    configurable: true,
    set(value) {
      Object.defineProperty(window, 'acquireVsCodeApi', { value });
      observer.observe(document, { childList: true, subtree: true });
    },
  });
}`;

async function timeCachedIssues(count: number, rounds: number): Promise<number> {
  const linear = await startLinear();
  for (const n of range(count)) linear.workspace.addIssue({ title: `Chore ${n}`, state: 'Backlog', priority: n % 5 });
  const editor = await launchEditor({ env: { LINEAR_API_URL: linear.url, LINEAR_API_KEY: linear.apiKey } });
  const listed = () => editor.panel.getByRole('treeitem', { name: `Backlog ${count}` }).waitFor({ timeout: 120_000 });
  try {
    await listed();
    // From here on, the issues can come only from the cache.
    linear.goOffline();
    await editor.page.addInitScript(TIME_FIRST_ISSUE);
    const times = await afterEachReload(editor, rounds, async () => {
      await listed();
      return eventually(async () => (await inPanel<number | undefined>(editor, 'window.paintTime')) ?? false);
    });
    return median(times);
  } finally {
    await Promise.all([editor.close(), linear.close()]);
  }
}

export async function issues({ scale, rounds }: Options): Promise<Figure[]> {
  const count = 1000 * scale;
  const against = { name: '10 issues', value: await timeCachedIssues(10, rounds), ratio: 1.5 };
  const value = await timeCachedIssues(count, rounds);
  return [{ name: `Panel ready to ${shown(count)} cached issues painted`, unit: 'ms', value, against }];
}
