import * as vscode from 'vscode';
import type { JournalStore } from '../../agent/journal/journal-store';
import { rewind, type Rewound } from '../../chat/rewind';
import { filesToUndo } from '../../workspace/changes/undo';
import type { OpenChat } from './open-chat';

const MAX_NAMED = 8;

/** Says what going back to the message that began `turn` will do, and does it if the user agrees. */
export async function askAndRewind(open: OpenChat, turn: number, journals: JournalStore): Promise<Rewound | undefined> {
  const names = await open.use(({ area }) => filesToUndo(area, turn));
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
  const detail = [
    open.running && 'The agent is stopped.',
    names.length > 0
      ? `What you accepted from here on is undone in ${names.slice(0, MAX_NAMED).join(', ')}${more}.`
      : 'Your files stay as they are.',
    'The chat as it is now stays in the history, with its staged changes.',
  ];
  const options = { modal: true, detail: detail.filter(Boolean).join(' ') };
  if (!(await vscode.window.showWarningMessage('Go back to before this message?', options, 'Go back')))
    return undefined;
  return open.inOrder(() => open.use((chat) => rewind(chat, turn, journals)));
}
