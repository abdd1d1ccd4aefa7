import assert from 'node:assert/strict';
import { launchEditor } from '../../test/support/editor';
import { ourAgent, timeAgent } from './agents';
import { type Figure, growth, inTurn, median, type Options, shown } from './figures';
import { click, timeUntil } from './page';
import { range, sourcePath } from './sources';
import { type Call, MODEL, startStopwatch } from './stopwatch';
import { createTask, mediansOf, STEPS } from './task';

const REVIEWED_FILES = 50;
const TURN_MS = 600_000;

/** A window whose model is the stopwatch. */
async function openTimedWindow(folder: string) {
  // Each later stopwatch has this one's address.
  const first = await startStopwatch([], () => undefined);
  await first.close();
  const window = await launchEditor({
    folder,
    env: { ANTHROPIC_API_KEY: 'sk-ant-dummy', ANTHROPIC_BASE_URL: first.url },
    settings: { 'throughline.model': MODEL, 'throughline.limits.steps': 10_000, 'throughline.limits.usd': 1000 },
  });

  /** Has a new chat make these calls, and gives the time of each step. */
  async function turn(calls: Call[], { acceptsEdits }: { acceptsEdits: boolean }): Promise<number[]> {
    const stopwatch = await startStopwatch(calls, () => undefined);
    try {
      await window.runCommand('New Chat');
      await window.panel.getByText('Ask, or describe a change').waitFor();
      if (acceptsEdits) await window.panel.getByRole('switch', { name: /Auto-accept/ }).click();
      const box = window.panel.getByRole('textbox', { name: 'Message' });
      await box.fill('Raise each limit.');
      await box.press('Enter');
      await window.panel.locator('.turn-end').waitFor({ timeout: TURN_MS });
    } finally {
      await stopwatch.close();
    }
    return stopwatch.results().steps;
  }
  return { ...window, turn };
}

/** The task of `steps`. Each round has files of its own, which the editor has never opened. */
export async function editor({ scale, rounds }: Options): Promise<Figure[]> {
  const agent = await ourAgent();
  const steps = STEPS * scale;
  const all = createTask(steps * (rounds + 1));
  const calls = all.callsOf(agent);
  const window = await openTimedWindow(all.folder);

  const inEditor = async () => mediansOf(await window.turn(calls.splice(0, steps), { acceptsEdits: true }));
  async function onCommandLine() {
    const task = createTask(steps);
    const times = await timeAgent(agent, task.folder, task.callsOf(agent));
    task.checkDone();
    return mediansOf(times.steps);
  }
  const [our, their] = await inTurn(rounds, inEditor, onCommandLine).finally(window.close);
  all.checkDone();
  const figure = (name: string, key: keyof (typeof our)[number]): Figure => ({
    name,
    unit: 'ms',
    value: median(our.map((run) => run[key])),
    against: { name: 'the command line', value: median(their.map((run) => run[key])), ratio: 1.5 },
  });
  return [
    figure(`A step in the editor, over ${shown(steps)} steps`, 'step'),
    figure('  The reads alone', 'read'),
    figure('  The edits alone', 'edit'),
  ];
}

const isInReview = (index: number): string =>
  `document.querySelector('.monaco-editor.focused[data-uri^="throughline-review:/${sourcePath(index)}"] .view-line')`;

/** Each file has one hunk, so accepting it writes the file and opens the next. */
export const review = ({ scale: largest, rounds }: Options): Promise<Figure[]> =>
  growth(largest, async (scale) => {
    const files = REVIEWED_FILES * scale;
    const task = createTask(files * 2);
    const edits = task.callsOf(await ourAgent()).filter((_, step) => step % 2 === 1);
    const window = await openTimedWindow(task.folder);
    const { page, panel } = window;
    const [opening, accepting]: number[][] = [[], []];

    async function accept(): Promise<number> {
      const at = Date.now();
      await page.keyboard.press('ControlOrMeta+Enter');
      return at;
    }

    try {
      await window.turn(edits, { acceptsEdits: false });
      for (const index of range(rounds + 1).map((round) => round * 2)) {
        await panel.getByText(`${files - index} files changed`).waitFor();
        const open = () => click(window, panel.getByRole('button', { name: 'Review', exact: true }));
        opening.push(await timeUntil(page.mainFrame(), isInReview(index), open));
        for (const file of [index, index + 1]) {
          await window.lenses('Accept').waitFor();
          accepting.push(await timeUntil(page.mainFrame(), isInReview(file + 1), accept));
          assert.ok(task.isEdited(file), 'The hunk was not written');
        }
        await window.runCommand('View: Close All Editors');
        await page.locator('.tab').waitFor({ state: 'detached' });
      }
    } finally {
      await window.close();
    }
    // The first round loads the editor's own code for the language.
    return [
      [`Opening a review of ${shown(files)} files`, median(opening.slice(1))],
      [`Accepting a hunk among ${shown(files)} files`, median(accepting.slice(2))],
    ];
  });
