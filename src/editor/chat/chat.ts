import * as vscode from 'vscode';
import type { Journal } from '../../agent/journal/journal';
import { openQuestion } from '../../agent/journal/questions';
import { type App, sourcesOf } from '../../app/app';
import { chatSetupOf } from '../../app/options';
import type { ChatTools } from '../../app/tools';
import { describeFailure, unlessNotFound } from '../../base/failure';
import type { Attachment } from '../../chat/attachment';
import type { Chat } from '../../chat/chat';
import { openChats } from '../../chat/chats';
import type { ChatSetup } from '../../chat/setup';
import { chatIntentSchema, composerIntentSchema } from '../../protocol/chat';
import type { Feature } from '../commands';
import type { Keys } from '../connections/keys';
import type { Issues } from '../issues/issues';
import { editorLanguage } from '../language';
import type { Log } from '../log';
import { selectModel } from '../models';
import { reportFailure } from '../notify';
import type { Panel } from '../panel';
import type { ReadOnlyFiles } from '../read-only-files';
import { startReview } from '../review/review';
import { diskFolders } from '../workspace';
import { createPanelApprovers } from './approvals';
import { createAttachments } from './attachments';
import { showChats } from './chat-view';
import { askAndRewind } from './going-back';
import { createHistory } from './history';
import { createMentionSearch, skillMatches } from './mention-search';
import type { OpenChat } from './open-chat';
import { createOpenChats } from './open-chats';
import { openReference } from './open-reference';
import { handleUsersCommands } from './users-commands';

interface Needs extends App {
  keys: Keys;
  panel: Panel;
  log: Log;
  memory: vscode.Memento;
  reviewFiles: ReadOnlyFiles;
  tools: () => Promise<ChatTools>;
  issues: Pick<Issues, 'assigned' | 'lookUp'>;
}

export interface ChatFeature extends Feature<'chat'> {
  addToChat(label: string, text: string): Promise<void>;
  /** Shows a stored chat, else the issue's or a new one, and sends it a message from the user. Resolves once that is stored. */
  sendTo(to: { chatId?: string; issueId?: string }, text: string, attachments: Attachment[]): Promise<void>;
  chatsAbout(issueId: string): Promise<string[]>;
  /** For reading only. Undefined if the chat is blank or deleted. */
  journalOf(id: string): Promise<Journal | undefined>;
  /** The id of the shown chat, if any of its changes have been accepted. */
  readonly shownWithAccepted: string | undefined;
  /** Another chat is shown, a turn has ended, or the user has decided on changes. */
  onDidSettle(listener: () => void): vscode.Disposable;
  reviewText(uri: vscode.Uri): Promise<string>;
  stop(): Promise<unknown>;
  close(): Promise<void>;
}

export function startChat(needs: Needs): ChatFeature {
  const { keys, panel, log, memory, issues, workspace, secrets, tools } = needs;
  const approverFor = createPanelApprovers(panel);
  const journals = openChats(diskFolders().map(({ uri }) => uri.fsPath));
  const chats = createOpenChats({ setupFor, journals, log }, panel, memory);
  const view = showChats(chats, panel);
  const attachments = createAttachments({ ...needs, chats });
  const history = createHistory({ journals, chats, panel, log, end, dropUnsent: (id) => attachments.remove(id) });
  const findMentions = createMentionSearch(workspace, secrets, () => issues.assigned());
  const review = startReview({ chats, log, files: needs.reviewFiles, tell: send });
  const usersCommands = handleUsersCommands(needs, chats, async () => (await tools()).runner);

  function setupFor(open: OpenChat): ChatSetup {
    return chatSetupOf(needs, {
      language: editorLanguage,
      approver: approverFor(open),
      tools: async (scope) =>
        (await tools()).toolbox({
          ...scope,
          untilReviewed: (signal) => open.whileAwaitingReview(scope.untilReviewed(signal)),
        }),
    });
  }

  function postAndRun(open: OpenChat, post: (chat: Chat) => Promise<void>): Promise<void> {
    return open.use(async (chat) => {
      await post(chat);
      open.run().catch((error: unknown) => reportFailure(error, log));
    });
  }

  function send(open: OpenChat, text: string, attached: Attachment[]): Promise<void> {
    return postAndRun(open, (chat) => chat.post(text, attached));
  }

  /** A click that comes after its question was answered does nothing. */
  async function answer(open: OpenChat, text: string): Promise<void> {
    if (openQuestion(open.chat?.journal.entries ?? [])?.options.includes(text)) await send(open, text, []);
  }

  async function sendTyped(open: OpenChat, text: string): Promise<void> {
    open.show({ sendFailure: undefined });
    const attached = await attachments.pending(open.id);
    try {
      await send(open, text, attached);
    } catch (error) {
      log.error(error);
      open.show({ sendFailure: describeFailure(error) });
      panel.emit({ type: 'putBack', chatId: open.id, text });
      return;
    }
    await attachments.remove(
      open.id,
      attached.map(({ id }) => id),
    );
  }

  async function focusMessage(): Promise<void> {
    history.hide();
    await panel.reveal('chat');
    panel.emit({ type: 'focusMessage' });
  }

  async function newChat(): Promise<void> {
    await chats.showBlank();
    await focusMessage();
  }

  async function chatAboutIssue(id: string, isFresh = false): Promise<void> {
    await chats.restored;
    const last = chats.all().findLast(({ name }) => name.issue?.id === id);
    const earlier = isFresh ? undefined : (last?.id ?? (await history.chatsAbout(id))[0]);
    if (earlier) {
      await chats.show(earlier);
    } else {
      const { identifier, title } = last?.name.issue ?? (await issues.lookUp(id));
      await chats.showBlank({ id, identifier, title: secrets.redact(title) });
    }
    await focusMessage();
  }

  // In line behind a message that is still being stored, so that Stop also stops its run.
  const stop = (open: OpenChat): Promise<void> => open.inOrder(() => open.stop());

  async function end(id: string): Promise<void> {
    for (const open of chats.all()) if (open.id === id) usersCommands.stop(open);
    await chats.putAway(id);
    await (await tools()).stopChat(id);
  }

  async function goBack(open: OpenChat, turn: number): Promise<void> {
    const rewound = await askAndRewind(open, turn, journals);
    if (!rewound) return;
    await attachments.restore(rewound.id, rewound.message);
    await chats.show(rewound.id);
    panel.emit({ type: 'putBack', chatId: rewound.id, text: rewound.message.text });
    await Promise.all([end(open.id), focusMessage()]);
  }

  panel.update({ mentions: undefined });
  chats.handle(chatIntentSchema, {
    send: ({ text }, open) => open.inOrder(() => sendTyped(open, text)),
    stop: (_, open) => stop(open),
    continue: (_, open) => open.run(),
    rewind: ({ turn }, open) => goBack(open, turn),
    takeOver: (_, open) => open.takeOver(),
    newChat,
    chatAboutIssue: ({ id, isFresh }) => chatAboutIssue(id, isFresh),
    selectModel: () => selectModel(keys),
    setAcceptEdits: ({ on }, open) => open.inOrder(() => open.setAcceptsEdits(on)),
    setPlanFirst: ({ on }, open) => open.inOrder(() => open.setPlanFirst(on)),
    approvePlan: ({ text }, open) => open.inOrder(() => postAndRun(open, (chat) => chat.approvePlan(text))),
    answer: ({ text }, open) => open.inOrder(() => answer(open, text)),
    showEarlier: () => view.showEarlier(),
    unblockFiles: () =>
      vscode.commands.executeCommand(vscode.workspace.isTrusted ? 'vscode.openFolder' : 'workbench.trust.manage'),
    openReference: ({ reference }) => openReference(reference, workspace, (file) => review.open(file)),
  });
  chats.handle(composerIntentSchema, {
    findMentions: async ({ query }) => panel.update({ mentions: { query, matches: await findMentions(query) } }),
    findSkills: async ({ query }) =>
      panel.update({ mentions: { query, matches: await skillMatches(sourcesOf(needs), query) } }),
    // In line too, so that an image pasted just before Enter goes with that message.
    attachImage: ({ name, base64 }, open) =>
      open.inOrder(() => attachments.addImage(open.id, name, Buffer.from(base64, 'base64'))),
    detach: ({ id }, open) => attachments.remove(open.id, [id]),
  });

  return {
    commands: {
      ...review.commands,
      goToChat: focusMessage,
      newChat,
      chatHistory: () => history.show(),
      selectModel: () => selectModel(keys),
      async addSelectionToChat() {
        await chats.restored;
        await attachments.addSelection(chats.shown.id);
        await focusMessage();
      },
    },
    async addToChat(label, text) {
      await chats.restored;
      await attachments.addText(chats.shown.id, label, text);
      await focusMessage();
    },
    chatsAbout: (issueId) => history.chatsAbout(issueId),
    journalOf: async (id) =>
      chats.all().find((it) => it.id === id)?.chat?.journal ?? unlessNotFound(journals.open(id, 'never')),
    get shownWithAccepted() {
      return chats.shown.chat?.journal.entries.some(({ type }) => type === 'writing') ? chats.shown.id : undefined;
    },
    onDidSettle: (listener) =>
      chats.onDidChange(
        (it) => /^(shown|end|reviewed|undone)$/.test(it.type === 'entry' ? it.entry.type : it.type) && listener(),
      ),
    async sendTo({ chatId, issueId }, text, attached) {
      await (chatId ? chats.show(chatId) : issueId ? chatAboutIssue(issueId) : chats.showBlank());
      const open = chats.shown;
      await Promise.all([open.inOrder(() => send(open, text, attached)), focusMessage()]);
    },
    reviewText: (uri) => review.textOf(uri),
    stop: () => Promise.all(chats.all().map((open) => (usersCommands.stop(open), stop(open)))),
    close: () => chats.close(),
    dispose: () => void vscode.Disposable.from(view, attachments, review).dispose(),
  };
}
