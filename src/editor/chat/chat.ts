import * as vscode from 'vscode';
import type { App } from '../../app/app';
import { chatSetupOf } from '../../app/options';
import type { ChatTools } from '../../app/tools';
import { describeFailure } from '../../base/failure';
import { createQueue } from '../../base/waiting';
import type { Attachment } from '../../chat/attachment';
import type { Chat } from '../../chat/chat';
import { openChats } from '../../chat/chats';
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
import { createPanelApprover } from './approvals';
import { createAttachments } from './attachments';
import { showChat } from './chat-view';
import { createCurrentChat } from './current-chat';
import { createHistory } from './history';
import { createMentionSearch } from './mention-search';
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
  reviewText(uri: vscode.Uri): Promise<string>;
  stop(): Promise<void>;
  close(): Promise<void>;
}

export function startChat(needs: Needs): ChatFeature {
  const { keys, panel, log, memory, issues, workspace, secrets, tools } = needs;
  const setup = chatSetupOf(needs, {
    language: editorLanguage,
    approver: createPanelApprover(panel),
    tools: async (scope) => (await tools()).toolbox(scope),
  });
  const journals = openChats(diskFolders().map(({ uri }) => uri.fsPath));
  const current = createCurrentChat(setup, journals, memory, log);
  const view = showChat(current, panel);
  const attachments = createAttachments(panel, workspace, secrets);
  const history = createHistory(journals, current, panel, log);
  const findMentions = createMentionSearch(workspace, secrets, () => issues.assigned());
  const review = startReview({ current, panel, log, files: needs.reviewFiles, tell: send });
  const usersCommands = handleUsersCommands(needs, current, panel, async () => (await tools()).runner);
  const inOrder = createQueue();

  async function run(chat: Chat): Promise<void> {
    const { reason, failure } = await chat.run().catch((error: unknown) => {
      current.halt(chat);
      throw error;
    });
    log.info(`A turn ended: ${reason}${failure ? `. ${failure.message}` : ''}`);
  }

  async function send(text: string, attached: Attachment[]): Promise<void> {
    const chat = await current.writable();
    await chat.post(text, attached);
    run(chat).catch((error: unknown) => reportFailure(error, log));
  }

  async function sendTyped(text: string): Promise<void> {
    const attached = attachments.pending();
    try {
      await send(text, attached);
      attachments.remove(attached.map(({ id }) => id));
    } catch (error) {
      log.error(error);
      panel.emit({ type: 'unsent', text, failure: describeFailure(error) });
    }
  }

  async function focusMessage(): Promise<void> {
    history.hide();
    await panel.reveal('chat');
    panel.emit({ type: 'focusMessage' });
  }

  async function newChat(): Promise<void> {
    if (await current.startNew()) await focusMessage();
  }

  async function chatAboutIssue(id: string): Promise<void> {
    const earlier = await history.chatAbout(id);
    const issue = earlier ? undefined : await issues.lookUp(id);
    const name = issue && { id, identifier: issue.identifier, title: secrets.redact(issue.title) };
    if (await (earlier ? current.open(earlier) : current.startNew(name))) await focusMessage();
  }

  // In line behind a message that is still being stored, so that Stop also stops its run.
  const stop = (): Promise<void> => inOrder(async () => current.chat?.stop());

  panel.update({ mentions: undefined });
  panel.handle(chatIntentSchema, {
    send: ({ text }) => inOrder(() => sendTyped(text)),
    stop,
    continue: async () => run(await current.writable()),
    newChat,
    chatAboutIssue: ({ id }) => chatAboutIssue(id),
    selectModel: () => selectModel(keys),
    setAcceptEdits: ({ on }) => current.setAcceptsEdits(on),
    showEarlier: () => view.showEarlier(),
    unblockFiles: () =>
      vscode.commands.executeCommand(vscode.workspace.isTrusted ? 'vscode.openFolder' : 'workbench.trust.manage'),
    openReference: ({ reference }) => openReference(reference, workspace, (file) => review.open(file)),
  });
  panel.handle(composerIntentSchema, {
    findMentions: async ({ query }) => panel.update({ mentions: { query, matches: await findMentions(query) } }),
    // In line too, so that an image pasted just before Enter goes with that message.
    attachImage: ({ name, base64 }) => inOrder(() => attachments.addImage(name, Buffer.from(base64, 'base64'))),
    detach: ({ id }) => attachments.remove([id]),
  });

  return {
    commands: {
      ...review.commands,
      goToChat: focusMessage,
      newChat,
      chatHistory: () => history.show(),
      selectModel: () => selectModel(keys),
      async addSelectionToChat() {
        await attachments.addSelection();
        await focusMessage();
      },
    },
    async addToChat(label, text) {
      attachments.addText(label, text);
      await focusMessage();
    },
    reviewText: (uri) => review.textOf(uri),
    stop() {
      usersCommands.stop();
      return stop();
    },
    close: () => current.close(),
    dispose: () => void vscode.Disposable.from(view, attachments, review, usersCommands).dispose(),
  };
}
