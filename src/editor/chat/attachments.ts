import { basename } from 'node:path';
import * as vscode from 'vscode';
import { imageBlock } from '../../agent/image';
import { fitImage } from '../../agent/image-scaling';
import { textBlock } from '../../agent/model';
import { Failure } from '../../base/failure';
import { MAX_RESULT_BYTES } from '../../base/limits';
import { quotedFile } from '../../base/quoted';
import { byteLength } from '../../base/text';
import { type Attachment, refuseIfSecret } from '../../chat/attachment';
import type { AttachmentView } from '../../protocol/chat';
import { MAX_IMAGE_BYTES, MAX_IMAGES } from '../../protocol/limits';
import type { Secrets } from '../../workspace/secrets/secrets';
import type { Workspace } from '../../workspace/workspace';
import type { Panel } from '../panel';

type Pending = Attachment & AttachmentView;

const SELECTION_DELAY_MS = 100;

/** What will go with the next message. The active selection is shown as one of them, so nothing is sent unseen. */
export interface Attachments {
  addText(label: string, text: string): void;
  addImage(name: string, bytes: Uint8Array): Promise<void>;
  addSelection(): Promise<void>;
  pending(): Pending[];
  remove(ids: string[]): void;
  dispose(): void;
}

export function createAttachments(panel: Panel, workspace: Workspace, secrets: Secrets): Attachments {
  let added: Pending[] = [];
  let active: Pending | undefined;
  let timer: NodeJS.Timeout | undefined;

  const pending = (): Pending[] => (active && !added.some(({ id }) => id === active?.id) ? [...added, active] : added);
  const publish = (): void =>
    panel.update({ attachments: pending().map(({ id, label, kind }) => ({ id, label, kind })) });

  function add(attachment: Pending): void {
    added = [...added.filter(({ id }) => id !== attachment.id), attachment];
    publish();
  }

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
    vscode.window.onDidChangeTextEditorSelection(followSelection),
    vscode.window.onDidChangeActiveTextEditor(followSelection),
  );
  publish();
  followSelection();

  return {
    addText: (label, text) => add({ id: label, kind: 'text', label, content: [textBlock(text)] }),
    async addImage(name, bytes) {
      if (bytes.length > MAX_IMAGE_BYTES)
        throw new Failure('too_long', `${name} is past the limit of 20 MB for an image.`);
      const image = await fitImage(bytes);
      if (added.filter(({ kind }) => kind === 'image').length >= MAX_IMAGES) {
        throw new Failure('too_long', `A message can hold at most ${MAX_IMAGES} images.`);
      }
      add({ id: crypto.randomUUID(), kind: 'image', label: name, content: [imageBlock(image)] });
    },
    addSelection: async () => add(await readSelection(true)),
    pending,
    remove(ids) {
      added = added.filter(({ id }) => !ids.includes(id));
      if (active && ids.includes(active.id)) active = undefined;
      publish();
    },
    dispose() {
      clearTimeout(timer);
      subscriptions.dispose();
    },
  };
}
