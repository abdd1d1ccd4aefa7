import { basename } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { imageBlock } from '../../agent/image';
import { fitImage } from '../../agent/image-scaling';
import { type EntryOf, inputBlocksSchema } from '../../agent/journal/entries';
import { textBlock } from '../../agent/model';
import { Failure } from '../../base/failure';
import { MAX_RESULT_BYTES } from '../../base/limits';
import { quotedFile } from '../../base/quoted';
import type { Store } from '../../base/storage/store';
import { byteLength } from '../../base/text';
import { createQueue } from '../../base/waiting';
import { type Attachment, redactBlocks, refuseIfSecret } from '../../chat/attachment';
import type { AttachmentView } from '../../protocol/chat';
import { MAX_IMAGE_BYTES, MAX_IMAGES } from '../../protocol/limits';
import type { Secrets } from '../../workspace/secrets/secrets';
import type { Workspace } from '../../workspace/workspace';
import type { Log } from '../log';
import type { Panel } from '../panel';
import type { OpenChats } from './open-chats';

type Pending = Attachment & AttachmentView;

const SELECTION_DELAY_MS = 100;

const storedSchema = z.object({
  version: z.literal(1),
  attachments: z.array(
    z.object({
      id: z.string(),
      label: z.string(),
      kind: z.enum(['selection', 'image', 'text']),
      content: inputBlocksSchema,
      source: z.object({ file: z.string(), name: z.string(), givenName: z.string().optional() }).optional(),
    }),
  ),
});

interface Needs {
  chats: OpenChats;
  panel: Panel;
  workspace: Workspace;
  secrets: Secrets;
  store: Store;
  log: Log;
}

/**
 * What will go with each chat's next message. It is stored, and so outlives a reload. The active selection is shown as
 * one of them, so nothing is sent unseen.
 */
interface Attachments {
  addText(chatId: string, label: string, text: string): Promise<void>;
  addImage(chatId: string, name: string, bytes: Uint8Array): Promise<void>;
  addSelection(chatId: string): Promise<void>;
  /** Attaches again what went with a message. */
  restore(chatId: string, message: EntryOf<'message'>): Promise<void>;
  pending(chatId: string): Promise<Pending[]>;
  /** With no ids, removes all. */
  remove(chatId: string, ids?: string[]): Promise<void>;
  dispose(): void;
}

export function createAttachments({ chats, panel, workspace, secrets, store, log }: Needs): Attachments {
  const added = new Map<string, Pending[]>();
  const inOrder = createQueue();
  let active: Pending | undefined;
  let timer: NodeJS.Timeout | undefined;

  const nameOf = (chatId: string): string => `attachments/${chatId}`;
  const withActive = (own: Pending[]): Pending[] =>
    active && !own.some(({ id }) => id === active?.id) ? [...own, active] : own;

  function publish(): void {
    const pending = withActive(added.get(chats.shown.id) ?? []);
    panel.update({ attachments: pending.map(({ id, label, kind }) => ({ id, label, kind })) });
  }

  async function load(chatId: string): Promise<Pending[]> {
    const own = added.get(chatId) ?? (await store.read(nameOf(chatId), storedSchema))?.attachments ?? [];
    added.set(chatId, own);
    return own;
  }

  function change(chatId: string, revise: (own: Pending[]) => Pending[] | Promise<Pending[]>): Promise<void> {
    return inOrder(async () => {
      const before = await load(chatId);
      const attachments = await revise(before);
      added.set(chatId, attachments);
      publish();
      if (attachments.length > 0) await store.write(nameOf(chatId), { version: 1, attachments });
      else if (before.length > 0) await store.remove(nameOf(chatId));
    });
  }

  /** Text is redacted before it is stored. */
  const add = (chatId: string, attachment: Pending): Promise<void> =>
    change(chatId, async (own) => {
      await secrets.refresh();
      return [
        ...own.filter(({ id }) => id !== attachment.id),
        { ...attachment, content: redactBlocks(attachment.content, secrets) },
      ];
    });

  /** Only text from the workspace follows the selection by itself. The user can add any other by command. */
  async function readSelection(isAsked: boolean): Promise<Pending> {
    const editor = vscode.window.activeTextEditor;
    if (!editor || editor.selection.isEmpty) throw new Failure('refused', 'Select some text first.');
    const { document, selection } = editor;
    const { fsPath, scheme } = document.uri;
    const place = await workspace.resolve(fsPath).catch(() => undefined);
    if (!isAsked && (!place || scheme !== 'file')) throw new Failure('refused', 'This text is not in the workspace.');
    const source = place ?? { file: fsPath, name: document.uri.path.slice(1) };
    refuseIfSecret({ source }, secrets);
    const text = document.getText(selection);
    if (byteLength(text) > MAX_RESULT_BYTES)
      throw new Failure('too_long', 'A selection can be at most 50 KB. Mention the file with @.');

    const first = selection.start.line + 1;
    const last = Math.max(first, selection.end.line + (selection.end.character > 0 ? 1 : 0));
    const lines = first === last ? String(first) : `${first}-${last}`;
    const name = place?.name ?? basename(fsPath);
    return {
      id: `${name}:${lines}`,
      kind: 'selection',
      source,
      label: `${basename(fsPath)}:${lines}`,
      content: [textBlock(quotedFile('selection', name, text, `lines="${lines}"`))],
    };
  }

  async function readActive(): Promise<void> {
    const previous = active;
    active = await readSelection(false).catch(() => undefined);
    if (previous ?? active) publish();
  }

  function followSelection(): void {
    clearTimeout(timer);
    timer = setTimeout(() => void readActive(), SELECTION_DELAY_MS);
  }

  const subscriptions = vscode.Disposable.from(
    chats.onDidChange(({ type, open }) => {
      if (type !== 'shown') return;
      publish();
      inOrder(() => load(open.id)).then(publish, (error: unknown) => log.error(error));
    }),
    vscode.window.onDidChangeTextEditorSelection(followSelection),
    vscode.window.onDidChangeActiveTextEditor(followSelection),
  );
  publish();
  followSelection();

  return {
    addText: (chatId, label, text) => add(chatId, { id: label, kind: 'text', label, content: [textBlock(text)] }),
    async addImage(chatId, name, bytes) {
      if (bytes.length > MAX_IMAGE_BYTES)
        throw new Failure('too_long', `${name} is past the limit of 20 MB for an image.`);
      const content = [imageBlock(await fitImage(bytes))];
      await change(chatId, (own) => {
        if (own.filter(({ kind }) => kind === 'image').length >= MAX_IMAGES)
          throw new Failure('too_long', `A message can hold at most ${MAX_IMAGES} images.`);
        return [...own, { id: crypto.randomUUID(), kind: 'image', label: name, content }];
      });
    },
    addSelection: async (chatId) => add(chatId, await readSelection(true)),
    restore: (chatId, { text, content, attachments: labels }) =>
      change(chatId, () =>
        // The typed text comes last.
        (text ? content.slice(0, -1) : content).map((block, index) => ({
          id: crypto.randomUUID(),
          kind: block.type === 'image' ? 'image' : 'text',
          label: labels[index] ?? labels.at(-1) ?? 'Attachment',
          content: [block],
        })),
      ),
    pending: (chatId) => inOrder(() => load(chatId)).then(withActive),
    remove(chatId, ids) {
      if (active && ids?.includes(active.id)) active = undefined;
      return change(chatId, (own) => own.filter(({ id }) => ids?.includes(id) === false));
    },
    dispose() {
      clearTimeout(timer);
      subscriptions.dispose();
    },
  };
}
