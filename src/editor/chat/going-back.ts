import type { JournalStore } from '../../agent/journal/journal-store';
import { namesUpTo } from '../../base/text';
import { rewind, type Rewound } from '../../chat/rewind';
import { filesToUndo } from '../../workspace/changes/undo';
import { confirm } from '../dialogs';
import type { OpenChat } from './open-chat';

const MAX_NAMED = 8;

/** Says what going back to the message that began `turn` will do, and does it if the user agrees. */
export async function askAndRewind(open: OpenChat, turn: number, journals: JournalStore): Promise<Rewound | undefined> {
  const names = await open.use(({ area }) => filesToUndo(area, turn));
  const detail = [
    open.running && 'The agent is stopped.',
    names.length > 0
      ? `What you accepted from here on is undone in ${namesUpTo(names, MAX_NAMED)}.`
      : 'Your files stay as they are.',
    'The chat as it is now stays in the history, with its staged changes.',
  ];
  if (!(await confirm('Go back to before this message?', detail.filter(Boolean).join(' '), 'Go back', true)))
    return undefined;
  return open.inOrder(() => open.use((chat) => rewind(chat, turn, journals)));
}
