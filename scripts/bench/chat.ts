import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { newHeader } from '../../src/agent/journal/journal';
import { createJournalStore } from '../../src/agent/journal/journal-store';
import { textBlock } from '../../src/agent/model';
import { NO_SPEND } from '../../src/base/cost';
import { startAnthropic } from '../../test/stand-ins/anthropic';
import { type Editor, launchEditor } from '../../test/support/editor';
import { type Figure, inTurn, median, type Options, shown } from './figures';
import { inPanel } from './page';
import { range } from './sources';
import { MODEL } from './stopwatch';

const MESSAGES = 2000;
const KEYSTROKES = 60;
const WORDS = 60;
// Longer than the time for which the host gathers words into one update.
const WORD_PAUSE_MS = 40;

// Acts at the start of a frame, and gives the time until that frame's script, layout and paint are done.
const TIME_FRAME = `(act) => new Promise((resolve) => requestAnimationFrame(() => {
  const start = performance.now();
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => resolve(performance.now() - start);
  port2.postMessage(null);
  act();
}))`;

const TIME_KEYSTROKES = `(async () => {
  const times = [];
  while (times.length < ${KEYSTROKES}) times.push(await (${TIME_FRAME})(() => document.execCommand('insertText', false, 'a')));
  return times;
})()`;

// Holds each of the host's messages back until a frame starts, and keeps the times of those that bring words.
const TIME_WORDS = `void addEventListener('message', async (event) => {
  if (event.isRepeat) return;
  event.stopImmediatePropagation();
  const repeat = Object.assign(new MessageEvent('message', { data: event.data }), { isRepeat: true });
  const time = await (${TIME_FRAME})(() => dispatchEvent(repeat));
  if (event.data.state?.live?.text) (window.wordTimes ??= []).push(time);
}, { capture: true })`;

async function openChatWindow() {
  const anthropic = await startAnthropic({ contextWindow: 10_000_000 });
  const editor = await launchEditor({
    env: { ANTHROPIC_API_KEY: anthropic.apiKey, ANTHROPIC_BASE_URL: anthropic.url },
  });
  const box = editor.panel.getByRole('textbox', { name: 'Message' });
  return {
    anthropic,
    editor,
    box,
    async startNew() {
      await editor.runCommand('New Chat');
      await editor.panel.getByText('Ask, or describe a change').waitFor();
    },
    async turn(reply: string) {
      const mark = crypto.randomUUID();
      // The usage stays small, so that the history is never compacted.
      const usage = { input_tokens: 100, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 };
      anthropic.script({ content: [`${reply} ${mark}`], usage });
      await box.fill('Go on');
      await box.press('Enter');
      await editor.panel.getByRole('log').getByText(mark).waitFor();
      await editor.panel.getByRole('button', { name: 'Stop', exact: true }).waitFor({ state: 'hidden' });
    },
    close: () => Promise.all([editor.close(), anthropic.close()]),
  };
}

/** The editor's chat has the most tools. */
export async function prompt(): Promise<Figure[]> {
  const window = await openChatWindow();
  await window.startNew();
  await window.turn('Hello.').finally(window.close);
  const { system, tools = [] } = window.anthropic.requests[0]!;
  const value = Buffer.byteLength(JSON.stringify([system, tools])) / 1000;
  return [{ name: `System prompt and ${tools.length} tools`, unit: 'KB', value, limit: 11 }];
}

/** Saves a chat beside the one that the editor has saved, and gives its title. */
async function saveLongChat({ home }: Editor, messages: number): Promise<string> {
  const saved = readdirSync(home, { recursive: true, encoding: 'utf8' }).find((name) => /chats.*\.jsonl$/.test(name));
  const journals = createJournalStore(dirname(join(home, saved!)));
  const { header } = await journals.read((await journals.list())[0]!.id);
  const journal = await journals.create(newHeader({ system: header.system, tools: header.tools }));
  const questionOf = (turn: number): string => `What does step ${turn} do?`;
  for (const turn of range(messages / 2)) {
    const text = questionOf(turn);
    const answer = `It **caps** the value:\n\n- at \`LIMIT\`\n- once\n\n\`\`\`ts\nMath.min(value * ${turn}, LIMIT);\n\`\`\``;
    const reply = { model: MODEL, content: [textBlock(answer)], stopReason: 'end_turn', spend: NO_SPEND, kept: true };
    journal.append({ type: 'message', text, attachments: [], content: [textBlock(text)] });
    journal.append({ type: 'started' });
    journal.append({ type: 'delivered' });
    journal.append({ type: 'reply', ...reply });
    journal.append({ type: 'end', reason: 'answered' });
  }
  await journal.close();
  return questionOf(0);
}

export async function chat({ scale, rounds }: Options): Promise<Figure[]> {
  const window = await openChatWindow();
  const { anthropic, editor, box } = window;
  await window.startNew();
  await window.turn('Hello.');
  const title = await saveLongChat(editor, MESSAGES * scale);
  anthropic.configure({ paceMs: WORD_PAUSE_MS });
  await inPanel(editor, TIME_WORDS);

  async function openLong(): Promise<void> {
    await editor.runCommand('Chat History');
    await editor.panel.getByText(title).click();
    await editor.panel.getByRole('button', { name: 'Show earlier messages' }).waitFor();
  }

  const timeAfter = (open: () => Promise<void>) => async () => {
    await open();
    await box.click();
    const key = median(await inPanel(editor, TIME_KEYSTROKES));
    // The stand-in sends twelve characters at a time.
    await window.turn('streamingly '.repeat(WORDS));
    return { key, word: median(await inPanel(editor, 'wordTimes.splice(0)')) };
  };
  const [long, empty] = await inTurn(rounds, timeAfter(openLong), timeAfter(window.startNew)).finally(window.close);
  const figure = (name: string, key: 'key' | 'word'): Figure => ({
    name: `${name} in a chat of ${shown(MESSAGES * scale)} messages`,
    unit: 'ms',
    value: median(long.map((run) => run[key])),
    against: { name: 'an empty chat', value: median(empty.map((run) => run[key])), ratio: 1.5 },
  });
  return [figure('A keystroke', 'key'), figure('A streamed word', 'word')];
}
