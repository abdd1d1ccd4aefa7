import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { noteTemporary } from '../../base/storage/leftovers';
import { writePrivateFileSync } from '../../base/storage/whole-files';
import { readUserFile } from '../user-files';
import type { Dialog } from './choose';

const FILE = 'throughline.md';

/** The text as the user leaves it in their editor. As with git, an editor that fails changes nothing. */
export async function editText({ screen, keyboard }: Dialog, text: string, signal: AbortSignal): Promise<string> {
  const editor = process.env.VISUAL || process.env.EDITOR || (process.platform === 'win32' ? 'notepad' : 'vi');
  const cwd = await mkdtemp(join(tmpdir(), 'throughline-'));
  const withdrawNote = noteTemporary('folder', cwd);
  try {
    writePrivateFileSync(join(cwd, FILE), text);
    const ending: unknown[] = await keyboard.lend(() =>
      once(spawn(`${editor} ${FILE}`, { cwd, shell: true, stdio: 'inherit', signal }), 'exit'),
    );
    if (ending[0] === 0) return (await readUserFile(join(cwd, FILE))) ?? text;
    screen.warn(`${editor} failed, so nothing was changed. Set EDITOR to use another editor.`);
    return text;
  } finally {
    await rm(cwd, { recursive: true, force: true });
    withdrawNote();
  }
}
