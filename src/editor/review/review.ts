import * as vscode from 'vscode';
import * as z from 'zod';
import { textBlock } from '../../agent/model';
import { describeFailure, Failure } from '../../base/failure';
import { withoutTags } from '../../base/quoted';
import { createQueue } from '../../base/waiting';
import type { Attachment } from '../../chat/attachment';
import type { Chat } from '../../chat/chat';
import { reviewIntentSchema } from '../../protocol/chat';
import { accept, reject } from '../../workspace/changes/decisions';
import { MOVE, partsOf } from '../../workspace/changes/review';
import { latestUndoableTurn, undoTurn } from '../../workspace/changes/undo';
import type { CurrentChat } from '../chat/current-chat';
import type { Commands } from '../commands';
import type { Log } from '../log';
import type { Panel } from '../panel';
import type { ReadOnlyFiles } from '../read-only-files';
import { uriOf } from '../workspace';
import { NOTHING_STAGED, reviewState, watchStagedFiles } from './changed-files';
import { createReviewDocuments } from './documents';
import { type Layout, type Span, spanAt } from './layout';

const lensTargetSchema = z.object({ file: z.string(), part: z.string() });

interface Needs {
  current: CurrentChat;
  panel: Panel;
  log: Log;
  files: ReadOnlyFiles;
  /** Sends the agent a message from the user. */
  tell: (text: string, attachments: Attachment[]) => Promise<void>;
}

interface ReviewActions {
  commands: Omit<Commands<'chat'>, 'selectModel' | 'goToChat' | 'newChat' | 'chatHistory' | 'addSelectionToChat'>;
  /** False if the file has no staged change. */
  open(file: string): Promise<boolean>;
  textOf(uri: vscode.Uri): Promise<string>;
  dispose(): void;
}

interface Spot {
  layout: Layout;
  span: Span;
}

const fileOf = ({ review }: Layout): string => review.change.file;

function say(message: string): void {
  void vscode.window.showInformationMessage(message);
}

/** The user's side of staged changes. Editors open and move only in answer to the user, never to the agent. */
export function startReview({ current, panel, log, files, tell }: Needs): ReviewActions {
  const documents = createReviewDocuments(files);
  // A second key press waits for the first to move on, and so acts on the next hunk.
  const inOrder = createQueue();
  const spots = (): Spot[] => documents.layouts().flatMap((layout) => layout.spans.map((span) => ({ layout, span })));

  async function refresh(): Promise<void> {
    // Files that cannot be read until the workspace is trusted would all look changed.
    const area = vscode.workspace.isTrusted ? current.chat?.area : undefined;
    const { reviews, ...state } = area ? await area.exclusively(() => reviewState(area)) : NOTHING_STAGED;
    documents.update(reviews);
    panel.update(state);
  }

  /** Runs one of the user's actions, and then shows the state that it left, even if it failed half way. */
  function act<T>(action: () => Promise<T>): Promise<T> {
    return inOrder(async () => {
      try {
        return await action();
      } finally {
        await refresh();
        await documents.closeSettled();
      }
    });
  }

  async function open(file?: string): Promise<boolean> {
    await refresh();
    const layout = documents.layouts().find((it) => [undefined, fileOf(it), it.review.move?.target].includes(file));
    if (layout) await documents.show(layout, layout.spans[0]);
    else if (file === undefined) say('There are no changes to review.');
    return layout !== undefined;
  }

  /** The hunk whose lens was clicked, else the one at the cursor. From elsewhere, the review opens for a look first. */
  async function spotFor(argument: unknown): Promise<Spot | undefined> {
    const { data: lens } = lensTargetSchema.safeParse(argument);
    if (lens) return spots().find(({ layout, span }) => fileOf(layout) === lens.file && span.part === lens.part);
    const editor = vscode.window.activeTextEditor;
    const layout = editor && documents.layoutOf(editor.document);
    const span = layout && spanAt(layout.spans, editor.selection.active.line);
    if (!span) await open();
    return span && { layout, span };
  }

  async function decide(
    { layout, span }: Spot,
    decision: (chat: Chat, file: string) => Promise<unknown>,
  ): Promise<void> {
    const index = spots().findIndex((spot) => fileOf(spot.layout) === fileOf(layout) && spot.span.part === span.part);
    const chat = await current.writable();
    await decision(chat, fileOf(layout));
    await refresh();

    // The hunk that has taken this one's place, else the first that was skipped, else the file that was reviewed.
    const next = spots()[index] ?? spots()[0];
    if (next) return documents.show(next.layout, next.span);
    const paths =
      span.part === MOVE && layout.review.move ? [fileOf(layout), layout.review.move.target] : [fileOf(layout)];
    for (const path of paths) {
      if ((await chat.area.workspace.resolve(path)).kind !== 'file') continue;
      const selection = new vscode.Range(span.fileLine, 0, span.fileLine, 0);
      return vscode.commands.executeCommand('vscode.open', uriOf(path), { selection });
    }
  }

  async function acceptChange(argument: unknown): Promise<void> {
    const spot = await spotFor(argument);
    if (!spot) return;
    if (spot.span.outOfDate)
      throw new Failure('conflict', 'This change is out of date. Reject it, and ask for it again.');
    await decide(spot, (chat, file) => accept(chat.area, file, [spot.span.part], chat.transcript.current.turn));
  }

  async function rejectChange(spot: Spot | undefined, note = ''): Promise<void> {
    if (!spot) return;
    await decide(spot, async ({ area }, file) => {
      const rejected = (await reject(area, file, [spot.span.part])) ?? `a change to ${spot.layout.review.name}`;
      const content = [
        textBlock(`<note>The user's message below is about why they rejected ${withoutTags(rejected)}.</note>`),
      ];
      if (note.trim()) await tell(note, [{ label: `Rejected ${rejected}`, content }]);
    });
  }

  async function rejectChangeWithNote(argument: unknown): Promise<void> {
    const spot = await inOrder(() => spotFor(argument));
    const options = { title: 'Reject with a note', prompt: 'Tell the agent what to do instead.', ignoreFocusOut: true };
    const note = spot && (await vscode.window.showInputBox(options));
    if (note !== undefined) await act(() => rejectChange(spot, note));
  }

  async function step(direction: 1 | -1): Promise<void> {
    const here = await spotFor(undefined);
    if (!here) return;
    const line = vscode.window.activeTextEditor?.selection.active.line ?? 0;
    const isAhead = direction > 0 ? here.span.start > line : here.span.end <= line && here.span.start < line;
    const all = spots();
    const next = isAhead ? here : all.at((all.findIndex(({ span }) => span === here.span) + direction) % all.length);
    if (next) await documents.show(next.layout, next.span);
  }

  /** One file that cannot be written does not hold back the others. */
  async function decideAll(decision: 'accept' | 'reject', only?: string[]): Promise<void> {
    const layouts = documents.layouts().filter((layout) => only?.includes(fileOf(layout)) ?? true);
    if (layouts.length === 0) {
      say('There are no changes to review.');
      return;
    }
    const { area, transcript } = await current.writable();
    const faults: string[] = [];
    for (const layout of layouts) {
      // Only what the panel has listed is accepted, not what the agent staged a moment ago.
      const parts = partsOf(layout.review);
      const deciding =
        decision === 'accept'
          ? accept(area, fileOf(layout), parts, transcript.current.turn)
          : reject(area, fileOf(layout), parts);
      await deciding.catch((error: unknown) => faults.push(describeFailure(error).message));
    }
    if (faults.length > 0) throw new Failure('refused', faults.join(' '));
  }

  async function undo(turn = latestUndoableTurn(current.chat?.journal.entries ?? [])): Promise<void> {
    if (turn === undefined) say('There are no accepted changes to undo in this chat.');
    else await undoTurn((await current.writable()).area, turn);
  }

  panel.update({ changes: [], evidence: [], proof: undefined, installs: [] });
  const logFault = (error: unknown): void => log.error(error);
  // Whatever started the chat feature waits in line behind this.
  const restored = inOrder(() => current.restored.then(refresh)).catch(logFault);
  inOrder(() => documents.closeSettled()).catch(logFault);
  panel.handle(reviewIntentSchema, {
    review: ({ file }) => inOrder(() => open(file)),
    acceptAll: ({ files: only }) => act(() => decideAll('accept', only)),
    rejectAll: ({ files: only }) => act(() => decideAll('reject', only)),
    undo: ({ turn }) => act(() => undo(turn)),
  });
  const watching = watchStagedFiles(current, () => void act(() => Promise.resolve()).catch(logFault));

  return {
    open: (file) => inOrder(() => open(file)),
    textOf: (uri) => restored.then(() => documents.textOf(uri)),
    commands: {
      reviewChanges: () => inOrder(() => open()),
      acceptChange: (argument) => act(() => acceptChange(argument)),
      rejectChange: (argument) => act(async () => rejectChange(await spotFor(argument))),
      rejectChangeWithNote,
      nextChange: () => inOrder(() => step(1)),
      previousChange: () => inOrder(() => step(-1)),
      compareChanges: () =>
        inOrder(async () => {
          const spot = await spotFor(undefined);
          if (spot) await documents.compare(spot.layout);
        }),
      acceptAllChanges: () => act(() => decideAll('accept')),
      rejectAllChanges: () => act(() => decideAll('reject')),
      undoChanges: () => act(() => undo()),
    },
    dispose: () => void vscode.Disposable.from(documents, watching).dispose(),
  };
}
