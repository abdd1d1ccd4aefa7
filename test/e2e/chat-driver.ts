import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator } from 'playwright-core';
import { type AnthropicStandIn, startAnthropic, toolUse } from '../stand-ins/anthropic';
import { type Editor, type EditorOptions, launchEditor } from '../support/editor';
import { eventually } from '../support/eventually';
import { hasFocus } from './focus';

export const editCall = (file_path: string, old_content: string, new_content: string) =>
  toolUse('edit_file', { file_path, old_content, new_content });

/** Pastes shot.png, with `padding` bytes after its end. */
export const pasteImage = (box: Locator, width = 100, padding = 0) =>
  box.evaluate(
    async (element, [width, padding]) => {
      const canvas = new OffscreenCanvas(width, 90);
      canvas.getContext('2d').fillRect(0, 0, 50, 50);
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([await canvas.convertToBlob(), new Uint8Array(padding)], 'shot.png'));
      element.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
    },
    [width, padding],
  );

/** One window with only an Anthropic key, shared by the tests of a suite. Each test starts on a new chat. */
export function useChatWindow(options: () => EditorOptions) {
  const button = (name: string) => driver.editor.panel.getByRole('button', { name, exact: true });
  const box = () => driver.editor.panel.getByRole('textbox', { name: 'Message' });

  async function type(text: string) {
    await box().fill(text);
    await box().press('Enter');
  }

  const driver = {
    anthropic: undefined as AnthropicStandIn,
    editor: undefined as Editor,
    button,
    box,
    type,
    sees: (text: string | RegExp) => driver.editor.panel.getByText(text).filter({ visible: true }).first().waitFor(),
    onDisk: (name: string) => readFileSync(join(driver.editor.folder, name), 'utf8'),
    lastRequest: () => JSON.stringify(driver.anthropic.requests.at(-1).messages),

    /** The focus moves last, and would close a picker that the test had opened by then. */
    async newChat() {
      await driver.editor.runCommand('New Chat');
      await driver.sees('Ask, or describe a change');
      await hasFocus(box());
    },

    /** Sends a message, has the model give these replies, and waits for the turn to end. */
    async turn(text: string, ...replies) {
      const ends = driver.editor.panel.locator('.turn-end');
      const before = await ends.count();
      driver.anthropic.script(...replies);
      await type(text);
      await eventually(async () => (await ends.count()) > before && !(await button('Stop').isVisible()));
    },
  };

  before(async () => {
    const anthropic = (driver.anthropic = await startAnthropic());
    const env = { ANTHROPIC_API_KEY: anthropic.apiKey, ANTHROPIC_BASE_URL: anthropic.url };
    driver.editor = await launchEditor({ ...options(), env });
  });
  after(() => Promise.all([driver.editor?.close(), driver.anthropic.close()]));
  beforeEach(() => driver.newChat());
  afterEach(() => {
    const rejections = [...driver.anthropic.rejections];
    driver.anthropic.reset();
    assert.deepEqual(rejections, []);
  });
  return driver;
}
