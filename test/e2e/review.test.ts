import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gate, toolUse } from '../stand-ins/anthropic';
import { eventually } from '../support/eventually';
import { git, gitRepository } from '../support/temp';
import { editCall, useChatWindow } from './chat-driver';

const numbered = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');
const AUTOSAVE_MODES = ['off', 'afterDelay', 'onFocusChange', 'onWindowChange'];

describe('Reviewing edits', () => {
  const chat = useChatWindow(() => ({
    settings: { 'files.autoSave': 'afterDelay', 'files.autoSaveDelay': 1 },
    folder: gitRepository({
      'keys.txt': numbered(9).replaceAll('\n', '\r\n'),
      'second.json': '{\n  "a": 1\n}\n',
      'note.txt': numbered(3),
      'long.txt': numbered(600),
      'overlap.txt': numbered(3),
      'focus.txt': numbered(3),
      'last.txt': numbered(3),
      'before.txt': numbered(3),
      ...Object.fromEntries(AUTOSAVE_MODES.map((mode) => [`${mode}.txt`, numbered(5)])),
    }),
  }));
  const { button, turn, onDisk, sees } = chat;
  const focusIn = (name: string) =>
    chat.editor.page.locator(`.monaco-editor.focused[data-uri^="throughline-review:/${name}"]`).waitFor();
  const caption = (text: string) => chat.editor.page.locator('.codelens-decoration', { hasText: text }).waitFor();

  it('goes hunk by hunk and file by file from the keyboard, writing only what is accepted', async () => {
    const { page } = chat.editor;
    const edits = [2, 5, 8].map((n) => editCall('keys.txt', `line ${n}`, `agent ${n}`));
    await turn(
      'Edit',
      [
        ...edits,
        editCall('second.json', '"a": 1', '"b": 2'),
        toolUse('write_file', { file_path: 'new.txt', content: 'new\n' }),
      ],
      'Done.',
    );
    await sees('3 files changed');
    assert.equal(git(chat.editor.folder, 'status', '--porcelain'), '');

    await button('Review').click();
    await focusIn('keys.txt');
    await page.keyboard.press('Alt+F5');
    await page.keyboard.press('ControlOrMeta+Enter');
    await page.keyboard.press('ControlOrMeta+Backspace');
    await focusIn('second.json');
    assert.equal(onDisk('keys.txt'), numbered(9).replace('line 5', 'agent 5').replaceAll('\n', '\r\n'));

    await caption('1 of 1');
    await chat.editor.runCommand('Compare Changes Side by Side');
    await page.locator('.monaco-diff-editor .line-insert').first().waitFor();
    await page.locator('.tab', { hasText: 'second.json (review)' }).click();
    await chat.editor.lenses('Accept').click();
    await focusIn('new.txt');
    assert.equal(onDisk('second.json'), '{\n  "b": 2\n}\n');
    await page.keyboard.press('ControlOrMeta+Backspace');

    // The hunk that was skipped comes last, and the review ends on the real file.
    await focusIn('keys.txt');
    await page.keyboard.press('ControlOrMeta+Enter');
    await sees('3 accepted · 2 rejected');
    await eventually(async () => (await page.locator('.tab').allInnerTexts()).join().trim() === 'keys.txt');
    assert.equal(
      onDisk('keys.txt'),
      numbered(9)
        .replace(/line ([25])/g, 'agent $1')
        .replaceAll('\n', '\r\n'),
    );
    assert.equal(existsSync(join(chat.editor.folder, 'new.txt')), false);

    await button('Undo changes').click();
    await sees('Changes undone');
    assert.equal(git(chat.editor.folder, 'status', '--porcelain'), '');
  });

  it('passes a rejection’s note to the agent, which answers it', async () => {
    await turn('Edit', editCall('note.txt', 'line 2', 'agent'), 'Done.');
    await button('Review').click();
    chat.anthropic.script('I will keep the numbers.');
    await chat.editor.lenses('Reject with a note').click();
    await chat.editor.answerInput('Keep the numbering');
    await sees('I will keep the numbers.');
    assert.match(chat.lastRequest(), /rejected the edit at note\.txt:2.*Keep the numbering/);
    assert.equal(onDisk('note.txt'), numbered(3));
  });

  it('shows five lines over six hundred as a mass deletion', async () => {
    await turn('Edit', toolUse('write_file', { file_path: 'long.txt', content: 'a\nb\nc\nd\ne\n' }), 'Done.');
    await sees('Removes 600 of its 600 lines');
    await button('Review').click();
    await caption('These changes remove 600 of 600 lines');
    await button('Reject all').click();
    await sees('1 rejected');
    assert.equal(onDisk('long.txt'), numbered(600));
  });

  it('marks a hunk as out of date once the user types on its line, and keeps their typing', async () => {
    await turn(
      'Edit',
      [editCall('overlap.txt', 'line 1', 'agent 1'), editCall('overlap.txt', 'line 3', 'agent 3')],
      'Done.',
    );
    await chat.editor.openFile('overlap.txt');
    await chat.editor.page.keyboard.type('mine ');
    await sees('1 out of date');
    await button('Accept all').click();
    await eventually(() => onDisk('overlap.txt') === 'mine line 1\nline 2\nagent 3\n');
    await sees('1 accepted');
    await button('Accept all').click();
    await chat.editor.notification(/Nothing was accepted: overlap\.txt has changed on the same lines/).waitFor();
    await chat.editor.runCommand('Notifications: Clear All Notifications');
    await button('Review').click();
    await caption('Out of date');
    assert.equal(await chat.editor.lenses('Accept').count(), 0);
  });

  it('ignores one key too many after the last hunk, until the user moves the cursor', async () => {
    const { page } = chat.editor;
    await turn('Edit', editCall('last.txt', 'line 3', 'agent'), 'Done.');
    await button('Review').click();
    await focusIn('last.txt');
    await page.keyboard.press('ControlOrMeta+Backspace');
    await page.locator('.monaco-editor.focused[data-uri$="/last.txt"]').waitFor();
    await page.keyboard.press('ControlOrMeta+Backspace');
    await page.keyboard.press('ControlOrMeta+Enter');
    await page.keyboard.type('one two');
    await eventually(() => assert.equal(onDisk('last.txt'), 'line 1\nline 2\none twoline 3\n'));
    await page.keyboard.press(process.platform === 'darwin' ? 'Alt+Backspace' : 'Control+Backspace');
    await eventually(() => assert.equal(onDisk('last.txt'), 'line 1\nline 2\none line 3\n'));
  });

  it('takes a double click on a file’s tick for one file, and has an open file’s tab follow its move', async () => {
    const { page, panel } = chat.editor;
    await chat.editor.openFile('before.txt');
    const move = toolUse('move_file', { file_path: 'before.txt', new_path: 'after.txt' });
    await turn('Move', [move, toolUse('write_file', { file_path: 'unseen.txt', content: 'new\n' })], 'Done.');
    await panel.locator('.changed-file').first().hover();
    await button('Accept before.txt').click();
    await sees('1 file changed');
    await panel.getByLabel('Accept unseen.txt').dispatchEvent('click', { detail: 2 });
    await page.locator('.tab', { hasText: 'after.txt' }).waitFor();
    await page.locator('.tab', { hasText: 'before.txt' }).waitFor({ state: 'detached' });
    await button('Reject all').click();
    await sees('1 accepted · 1 rejected');
    await button('Undo changes').click();
    await page.locator('.tab', { hasText: 'before.txt' }).waitFor();
  });

  it('leaves the focus in the terminal when an edit arrives', async () => {
    const { page } = chat.editor;
    const hold = gate();
    chat.anthropic.script(['Working.', hold, editCall('focus.txt', 'line 1', 'agent')], 'Done.');
    await chat.type('Edit');
    await chat.editor.runCommand('Terminal: Create New Terminal');
    const terminal = page.locator('.xterm-helper-textarea:focus');
    await terminal.waitFor({ state: 'attached' });
    hold.release();
    await sees('1 file changed');
    await sees('Done.');
    assert.equal(await terminal.count(), 1);
    assert.equal(await page.locator('.tab', { hasText: 'focus.txt' }).count(), 0);
    await chat.editor.runCommand('Terminal: Kill All Terminals');
  });

  it('writes only the user’s typing under each autosave mode, through saving, closing, a reload and a crash', async () => {
    const { page } = chat.editor;
    await turn(
      'Edit',
      AUTOSAVE_MODES.map((mode) => editCall(`${mode}.txt`, 'line 4', 'agent')),
      'Done.',
    );
    const typed = `mine ${numbered(5)}`;
    const checkDisk = () =>
      assert.deepEqual(
        AUTOSAVE_MODES.map((mode) => onDisk(`${mode}.txt`)),
        AUTOSAVE_MODES.map(() => typed),
      );

    for (const mode of AUTOSAVE_MODES) {
      await chat.editor.setSettings({ 'files.autoSave': mode });
      await chat.editor.openFile(`${mode}.txt`);
      await page.keyboard.type('mine ');
      await page.keyboard.press('ControlOrMeta+s');
      await eventually(() => onDisk(`${mode}.txt`) === typed);

      await chat.editor.panel.getByRole('button', { name: `Edited ${mode}.txt` }).click();
      await focusIn(`${mode}.txt`);
      await page.keyboard.type('stray');
      await page.keyboard.press('ControlOrMeta+s');
      await chat.editor.runCommand('File: Save All Files');
      await chat.editor.runCommand('View: Close All Editors');
    }
    checkDisk();

    await button('Review').click();
    await caption('1 of 1');
    await chat.editor.reload();
    await sees('4 files changed');
    await caption('1 of 1');
    chat.editor.killExtensionHost();
    await chat.editor.reload();
    await sees('4 files changed');
    checkDisk();

    await button('Accept all').click();
    await sees('4 accepted');
    assert.equal(onDisk('off.txt'), typed.replace('line 4', 'agent'));
    await chat.editor.reload();
    await button('Undo changes').click();
    await sees('Changes undone');
    checkDisk();
  });
});
