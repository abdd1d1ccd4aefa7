import type { Entry, Header } from '../agent/journal/entries';
import type { JournalStore } from '../agent/journal/journal-store';
import { type Item, transcriptOf } from '../agent/journal/transcript';
import type { Spend } from '../base/cost';
import { shorten } from '../base/text';
import { stagedRecords } from '../workspace/changes/staging-area';

interface Stored {
  header: Header;
  entries: readonly Entry[];
}

export interface ChatSummary {
  id: string;
  title: string;
  issue: Header['issue'];
  updatedAt: number;
  spend: Spend;
  stagedFiles: number;
  /** The user went back to an earlier message, and another chat goes on from there. */
  wasRewound: boolean;
}

interface Found {
  chat: Omit<ChatSummary, 'wasRewound'>;
  text: string;
  rewoundFrom: string | undefined;
}

/** A chat's title: that of its issue, or the first line of its first message. */
export function titleOf({ header, entries }: Stored): string {
  const first = entries.find((entry) => entry.type === 'message')?.text.split('\n', 1)[0];
  return header.issue?.title ?? (first ? shorten(first, 120) : 'Untitled chat');
}

/** Finds the chats that hold all words of a query, newest first. A chat is read again only when it has changed. */
export function createChatSearch(
  journals: JournalStore,
  onUnreadable: (error: unknown) => void,
): (query: string) => Promise<ChatSummary[]> {
  const cache = new Map<string, { updatedAt: number; found?: Found }>();

  async function load(id: string, updatedAt: number): Promise<Found> {
    const stored = await journals.read(id);
    const { issue, rewoundFrom } = stored.header;
    const { items, spend } = transcriptOf(stored.entries);
    const chat = { id, title: titleOf(stored), issue, updatedAt, spend, stagedFiles: stagedRecords(stored).length };
    const text = [issue?.identifier, chat.title, ...items.map(describeItem)].join('\n').toLowerCase();
    return { chat, text, rewoundFrom };
  }

  return async (query) => {
    const words = query.toLowerCase().split(/\s+/);
    const matches: ChatSummary[] = [];
    // Newest first, so a chat that the user has gone on with since counts as a line of its own again.
    const rewound = new Set<string | undefined>();
    for (const { id, updatedAt } of await journals.list()) {
      if (cache.get(id)?.updatedAt !== updatedAt) {
        const found = await load(id, updatedAt).catch((error: unknown): undefined => {
          onUnreadable(error);
        });
        cache.set(id, { updatedAt, found });
      }
      const found = cache.get(id)?.found;
      if (found && words.every((word) => found.text.includes(word)))
        matches.push({ ...found.chat, wasRewound: rewound.has(id) });
      rewound.add(found?.rewoundFrom);
    }
    return matches;
  };
}

export function exportChat(stored: Stored): string {
  const { issue, createdAt } = stored.header;
  const heading = `# ${issue ? `${issue.identifier} ` : ''}${titleOf(stored)}`;
  const { items, waiting } = transcriptOf(stored.entries);
  const parts = [...items, ...waiting].map(describeItem).filter(Boolean);
  return `${[heading, `Started on ${new Date(createdAt).toISOString().slice(0, 10)}.`, ...parts].join('\n\n')}\n`;
}

function describeItem(item: Item): string {
  switch (item.kind) {
    case 'message':
      return ['## You', item.text, ...item.attachments.map((label) => `Attached: ${label}`), '## Throughline'].join(
        '\n\n',
      );
    case 'text':
      return [item.text, ...item.sources.map(({ url }) => `Source: <${url}>`)].join('\n\n');
    case 'tool':
      return `- ${[item.line.verb, item.line.subject].filter(Boolean).join(' ')}${item.status === 'error' ? ' (failed)' : ''}`;
    case 'plan':
      return item.steps.map(({ text, status }) => `- [${status === 'done' ? 'x' : ' '}] ${text}`).join('\n');
    case 'question':
      return [item.text, ...item.options.map((option) => `- ${option}`)].join('\n');
    case 'notice':
      return `_${item.text}_`;
    case 'end':
      return item.reason === 'answered' || item.reason === 'question'
        ? ''
        : `_Ended: ${item.failure?.message ?? item.reason.replace('_', ' ')}_`;
    case 'thinking':
      return '';
  }
}
