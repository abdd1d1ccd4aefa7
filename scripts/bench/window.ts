import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import manifest from '../../package.json';
import { startLinear } from '../../test/stand-ins/linear';
import { type Editor, launchEditor } from '../../test/support/editor';
import { eventually } from '../../test/support/eventually';
import { tempFolder, writeFiles } from '../../test/support/temp';
import { type Figure, growth, median, type Options, shown } from './figures';
import { click, inPanel, panelFrame, timeUntil } from './page';
import { range, sourceFile, sourcePath } from './sources';

const ISSUES = 1000;
const COMMENTS = 20;
const SETTLE_MS = 2000;

const paragraph = (n: number): string => `Step ${n} **caps** the value at \`LIMIT\`. ${'It does so once. '.repeat(10)}`;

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
    requestAnimationFrame(() => setTimeout(() => (window.painted = { after: performance.now() - readyAt, at: Date.now() })));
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

const firstPaint = (editor: Editor) =>
  eventually(async () => (await inPanel<{ after: number; at: number } | undefined>(editor, 'window.painted')) ?? false);

/** A window that has listed this many issues. */
async function openIssuesWindow(count: number) {
  const linear = await startLinear();
  for (const n of range(count)) linear.workspace.addIssue({ title: `Chore ${n}`, state: 'Backlog', priority: n % 5 });
  const env = { LINEAR_API_URL: linear.url, LINEAR_API_KEY: linear.apiKey };
  const editor = await launchEditor({ env, openPanel: false });
  const listed = () => editor.panel.getByRole('treeitem', { name: `Backlog ${count}` }).waitFor({ timeout: 120_000 });
  await editor.openPanel();
  await listed();
  await editor.page.addInitScript(TIME_FIRST_ISSUE);
  return { linear, editor, listed, close: () => Promise.all([editor.close(), linear.close()]) };
}

async function timeCachedIssues(count: number, rounds: number): Promise<number> {
  const { linear, editor, listed, close } = await openIssuesWindow(count);
  // From here on, the issues can come only from the cache.
  linear.goOffline();
  const times = await afterEachReload(editor, rounds, async () => {
    await editor.openPanel();
    await listed();
    return (await firstPaint(editor)).after;
  }).finally(close);
  return median(times);
}

export async function issues({ scale, rounds }: Options): Promise<Figure[]> {
  const count = ISSUES * scale;
  const against = { name: '10 issues', value: await timeCachedIssues(10, rounds), ratio: 1.5 };
  const value = await timeCachedIssues(count, rounds);
  return [{ name: `Panel ready to ${shown(count)} cached issues painted`, unit: 'ms', value, against }];
}

/** From a click to the frame that shows its result. */
export const panel = ({ scale: largest, rounds }: Options): Promise<Figure[]> =>
  growth(largest, async (scale) => {
    const [count, comments] = [ISSUES * scale, COMMENTS * scale];
    const { linear, editor, listed, close } = await openIssuesWindow(count);
    const view = (name: RegExp) => editor.page.locator('.part.activitybar').getByRole('tab', { name });
    const [opening, reading]: number[][] = [[], []];
    try {
      for (const round of range(rounds)) {
        await view(/^Explorer/).click();
        linear.requests.length = 0;
        await editor.reload();
        // A user opens the panel in a window that has finished loading, where the extension has begun to ask Linear.
        await eventually(() => linear.requests.some(({ field }) => field === 'viewer'), 120_000);
        await setTimeout(SETTLE_MS);
        const clickedAt = await click(editor, view(/^Throughline/));
        await listed();
        opening.push((await firstPaint(editor)).at - clickedAt);

        // Each round opens another issue, so none is in the cache.
        const row = editor.panel.locator('.issue-line:not(.heading)').nth(round);
        const identifier = /ENG-\d+/.exec(await row.innerText())![0];
        const issue = linear.workspace.issues.find((it) => it.identifier === identifier)!;
        linear.workspace.updateIssue(issue, {
          description: range(10 * scale)
            .map(paragraph)
            .join('\n\n'),
        });
        for (const n of range(comments)) linear.workspace.addComment(issue, `Remark: ${paragraph(n)}`);
        await editor.panel.locator('[role=tree][aria-busy=false]').waitFor({ timeout: 120_000 });
        const isShown = `document.querySelector('article')?.textContent.includes('Remark:')`;
        reading.push(await timeUntil(await panelFrame(editor), isShown, () => click(editor, row)));
        await editor.panel.getByRole('button', { name: 'Back to issues' }).click();
      }
    } finally {
      await close();
    }
    return [
      [`Opening the panel on ${shown(count)} issues`, median(opening)],
      [`Opening an issue with ${shown(comments)} comments`, median(reading)],
    ];
  });
