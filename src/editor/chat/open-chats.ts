import * as vscode from 'vscode';
import * as z from 'zod';
import { type Header, headerSchema } from '../../agent/journal/entries';
import { describeFailure } from '../../base/failure';
import { createQueue } from '../../base/waiting';
import { type ActiveChat, fromChatSchema } from '../../protocol/chat';
import { reportFailure } from '../notify';
import type { Panel } from '../panel';
import { reviewState } from '../review/changed-files';
import { activityOf } from './activity';
import { type ChatChange, type ChatName, type ChatNeeds, OpenChat } from './open-chat';

const REMEMBERED = { shown: 'chat', all: 'openChats' };
const LOCK_POLL_MS = 1_500;
const MAX_QUIET_CHATS = 50;

const rememberedSchema = z
  .array(z.object({ id: z.uuid(), issue: headerSchema.shape.issue, isBlank: z.boolean(), isActive: z.boolean() }))
  .catch([]);

type Handlers<Intent extends { type: string }> = {
  [Type in Intent['type']]: (intent: Extract<Intent, { type: Type }>, open: OpenChat) => unknown;
};

/** The window's chats. One is shown, and the others go on working. */
export interface OpenChats {
  /** Resolves once the chat that this workspace last showed is open again. */
  readonly restored: Promise<void>;
  readonly shown: OpenChat;
  /** The open chats, with the most recently shown at the end. */
  all(): OpenChat[];
  /** The chats that are working, or waiting for the user. */
  active(): ActiveChat[];
  show(id: string): Promise<OpenChat>;
  /** Shows a chat with no message. One that was left blank for this issue, or for none, comes back as it was left. */
  showBlank(issue?: Header['issue']): Promise<OpenChat>;
  /** Stops the chat and takes it off the lists. It stays in the history. */
  putAway(id: string): Promise<void>;
  /** Like `Panel.handle`. A handler also gets the chat that the user was looking at, even if it is hidden by now. */
  handle<Intent extends { type: string }>(schema: z.ZodType<Intent>, handlers: Handlers<Intent>): void;
  readonly onDidChange: vscode.Event<ChatChange & { open: OpenChat }>;
  close(): Promise<void>;
}

export function createOpenChats(needs: ChatNeeds, panel: Panel, memory: vscode.Memento): OpenChats {
  const changed = new vscode.EventEmitter<ChatChange & { open: OpenChat }>();
  const inTurn = createQueue();
  const byId = new Map<string, OpenChat>();
  /** Each chat's last known activity, which is kept after it lets go of its journal. */
  const activity = new Map<OpenChat, ActiveChat | undefined>();
  const unread = new Set<OpenChat>();
  const resting = new Set<OpenChat>();
  let saved = '';
  let isRestored = false;
  const names = rememberedSchema.parse(memory.get(REMEMBERED.all));
  for (const { id, issue, isBlank } of names) byId.set(id, make({ id, issue, isBlank }));
  // Chosen before it has loaded, so that what the user types meanwhile is its own.
  const { data: lastId } = z.uuid().safeParse(memory.get(REMEMBERED.shown));
  let shown = byId.get(lastId ?? '') ?? make({ id: lastId ?? crypto.randomUUID(), isBlank: !lastId });
  byId.set(shown.id, shown);
  /** The chat that is being loaded, to be shown next. */
  let wanted: OpenChat | undefined;

  const all = (): OpenChat[] => [...byId.values()];
  const mayRest = (open: OpenChat): boolean => open !== shown && open !== wanted && !open.isInUse;

  function make(name: ChatName): OpenChat {
    const open: OpenChat = new OpenChat(name, needs, (change) => onChange(open, change));
    return open;
  }

  function onChange(open: OpenChat, change: ChatChange): void {
    if (open === shown) unread.delete(open);
    else if (change.type === 'entry' && change.entry.type === 'end') unread.add(open);
    if (open.chat) activity.set(open, activityOf(open, unread.has(open)));
    remember();
    changed.fire({ ...change, open });
    if (open.chat && mayRest(open) && !resting.has(open)) rest(open).catch((error: unknown) => needs.log.error(error));
  }

  async function rest(open: OpenChat): Promise<void> {
    resting.add(open);
    try {
      const area = vscode.workspace.isTrusted ? open.chat?.area : undefined;
      if (area) open.show((await area.exclusively(() => reviewState(area))).state);
    } finally {
      await open.rest(() => (resting.delete(open), mayRest(open)));
    }
  }

  function remember(): void {
    if (!isRestored) return;
    const now = all().map((open) => ({ ...open.name, isActive: activity.get(open) !== undefined }));
    if (saved === JSON.stringify(now)) return;
    saved = JSON.stringify(now);
    void memory.update(REMEMBERED.all, now);
    void memory.update(REMEMBERED.shown, shown.id);
  }

  function forget(open: OpenChat): void {
    byId.delete(open.id);
    activity.delete(open);
    unread.delete(open);
  }

  async function show(open: OpenChat): Promise<OpenChat> {
    wanted = open;
    try {
      await open.load();
    } catch (error) {
      forget(open);
      throw error;
    } finally {
      wanted = undefined;
    }
    const previous = shown;
    shown = open;
    byId.delete(open.id);
    byId.set(open.id, open);
    const quiet = all().filter((it) => !it.chat && mayRest(it) && !activity.get(it));
    for (const old of quiet.slice(0, -MAX_QUIET_CHATS)) forget(old);
    onChange(open, { type: 'shown' });
    onChange(previous, { type: 'state' });
    return open;
  }

  function showBlank(issue?: Header['issue']): Promise<OpenChat> {
    const left = all().find((open) => open.name.issue?.id === issue?.id && !open.isInUse && !open.isStored());
    return show(left ?? make({ id: crypto.randomUUID(), issue, isBlank: true }));
  }

  async function putAway(id: string): Promise<void> {
    const open = byId.get(id);
    if (!open) return;
    byId.delete(id);
    if (open === shown) await showBlank();
    await open.rest();
    forget(open);
    onChange(shown, { type: 'state' });
  }

  function dropAfter(error: unknown, { id }: OpenChat): Promise<void> {
    if (describeFailure(error).kind !== 'not_found') void reportFailure(error, needs.log);
    return inTurn(() => putAway(id));
  }

  async function restore(): Promise<void> {
    const last = shown;
    // After a crash, each waits for its lock to go stale, so they wait together.
    const others = all().filter((open, index) => open !== last && names[index]?.isActive);
    const loading = others.map((open) => open.load().catch((error: unknown) => void dropAfter(error, open)));
    await show(last).catch((error: unknown) => (void dropAfter(error, last), showBlank()));
    void Promise.all(loading).then(() => {
      isRestored = true;
      remember();
    });
  }

  const poll = setInterval(() => {
    for (const open of all()) open.catchUp().catch((error: unknown) => dropAfter(error, open));
  }, LOCK_POLL_MS);

  return {
    restored: inTurn(restore),
    get shown() {
      return shown;
    },
    all,
    active: () => all().flatMap((open) => activity.get(open) ?? []),
    show: (id) => inTurn(() => show(byId.get(id) ?? make({ id, isBlank: false }))),
    showBlank: (issue) => inTurn(() => showBlank(issue)),
    putAway: (id) => inTurn(() => putAway(id)),
    handle<Intent extends { type: string }>(schema: z.ZodType<Intent>, handlers: Handlers<Intent>) {
      panel.route((message) => {
        const { data: intent } = schema.safeParse(message);
        const open = intent && byId.get(fromChatSchema.parse(message).chatId);
        return open && handlers[intent.type as Intent['type']](intent as never, open);
      });
    },
    onDidChange: changed.event,
    async close() {
      clearInterval(poll);
      isRestored = false;
      changed.dispose();
      await Promise.all(all().map((open) => open.close()));
    },
  };
}
