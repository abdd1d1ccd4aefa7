import * as vscode from 'vscode';
import * as z from 'zod';
import { textBlock } from '../../agent/model';
import { Failure } from '../../base/failure';
import { withoutTags } from '../../base/quoted';
import { createQueue } from '../../base/waiting';
import type { Attachment } from '../../chat/attachment';
import type { Chat } from '../../chat/chat';
import { reviewIntentSchema } from '../../protocol/chat';
import { accept, reject } from '../../workspace/changes/decisions';
import { MOVE, type Review } from '../../workspace/changes/review';
import type { OpenChat } from '../chat/open-chat';
import type { OpenChats } from '../chat/open-chats';
import type { Commands } from '../commands';
import type { Log } from '../log';
import type { ReadOnlyFiles } from '../read-only-files';
import { uriOf } from '../workspace';
import { decideAll, NOTHING_TO_REVIEW, say, undo } from './actions';
import { NOTHING_STAGED, reviewState, watchStagedFiles } from './changed-files';
import { createReviewDocuments } from './documents';
import { type Layout, type Span, spanAt } from './layout';
import { watchStrayInput } from './stray-input';

const lensTargetSchema = z.object({ chatId: z.string(), file: z.string(), part: z.string() });

interface Needs {
  chats: OpenChats;
  log: Log;
  files: ReadOnlyFiles;
  /** Sends the agent a message from the user. */
  tell: (open: OpenChat, text: string, attachments: Attachment[]) => Promise<void>;
}

interface ReviewActions {
  commands: Omit<Commands<'chat'>, 'selectModel' | 'goToChat' | 'newChat' | 'chatHistory' | 'addSelectionToChat'>;
  /** False if the file has no staged change. */
  open(file: string): Promise<boolean>;
  textOf(uri: vscode.Uri): Promise<string>;
  dispose(): void;
}

interface Spot {
  owner: OpenChat;
  layout: Layout;
  span: Span;
}

const fileOf = ({ review }: Layout): string => review.change.file;

/** The user's side of staged changes. Editors open and move only in answer to the user, never to the agent. */
export function startReview({ chats, log, files, tell }: Needs): ReviewActions {
  const documents = createReviewDocuments(files);
  // A second key press waits for the first to move on, and so acts on the next hunk.
  const inOrder = createQueue();
  const stray = watchStrayInput();
  /** What the panel last listed for each chat. */
  const listed = new WeakMap<OpenChat, Review[]>();
  /** The chat whose changes the documents show. */
  let owner = chats.shown;
  const spots = (): Spot[] =>
    documents.layouts().flatMap((layout) => layout.spans.map((span) => ({ owner, layout, span })));

  async function refresh(open = chats.shown): Promise<void> {
    // Files that cannot be read until the workspace is trusted would all look changed.
    const area = vscode.workspace.isTrusted ? open.chat?.area : undefined;
    const { reviews, state } = area ? await area.exclusively(() => reviewState(area)) : NOTHING_STAGED;
    listed.set(open, reviews);
    if (area || open === chats.shown) open.show(state);
    if (open !== chats.shown) return;
    owner = open;
    documents.update(open.id, reviews);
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
    else if (file === undefined) say(NOTHING_TO_REVIEW);
    return layout !== undefined;
  }

  /** The hunk whose lens was clicked, else the one at the cursor. From elsewhere, the review opens for a look first. */
  async function spotFor(argument: unknown): Promise<Spot | undefined> {
    const { data: lens } = lensTargetSchema.safeParse(argument);
    if (lens && lens.chatId !== owner.id) return undefined;
    if (lens) return spots().find(({ layout, span }) => fileOf(layout) === lens.file && span.part === lens.part);
    const editor = vscode.window.activeTextEditor;
    const layout = editor && documents.layoutOf(editor.document);
    const span = layout && spanAt(layout.spans, editor.selection.active.line);
    if (!span && (!stray.holdsKeys || spots().length > 0)) await open();
    return span && { owner, layout, span };
  }

  async function decide(
    { owner: decided, layout, span }: Spot,
    decision: (chat: Chat, file: string) => Promise<unknown>,
  ): Promise<void> {
    const index = spots().findIndex((spot) => fileOf(spot.layout) === fileOf(layout) && spot.span.part === span.part);
    const workspace = await decided.use(async (chat) => (await decision(chat, fileOf(layout)), chat.area.workspace));
    await refresh();
    if (decided !== owner) return;

    // The hunk that has taken this one's place, else the first that was skipped, else the file that was reviewed.
    const next = spots()[index] ?? spots()[0];
    if (next) return documents.show(next.layout, next.span);
    await stray.holdKeys();
    const paths =
      span.part === MOVE && layout.review.move ? [fileOf(layout), layout.review.move.target] : [fileOf(layout)];
    for (const path of paths) {
      if ((await workspace.resolve(path)).kind !== 'file') continue;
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
      if (note.trim()) await tell(spot.owner, note, [{ label: `Rejected ${rejected}`, content }]);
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

  function decideListed(open: OpenChat, decision: 'accept' | 'reject', only?: string[]): Promise<void> {
    const isChosen = ({ change }: Review): boolean => only?.includes(change.file) ?? true;
    return act(() => decideAll(open, decision, listed.get(open)?.filter(isChosen) ?? []));
  }

  const onOneClick = (action: (argument: unknown) => Promise<void>) => (argument: unknown) =>
    stray.isSecondClick(argument) ? undefined : act(() => action(argument));

  const logFault = (error: unknown): void => log.error(error);
  // Whatever started the chat feature waits in line behind this.
  const restored = inOrder(() => chats.restored.then(() => refresh())).catch(logFault);
  inOrder(() => documents.closeSettled()).catch(logFault);
  chats.handle(reviewIntentSchema, {
    review: ({ file }) => inOrder(() => open(file)),
    acceptAll: ({ files: only }, chat) => decideListed(chat, 'accept', only),
    rejectAll: ({ files: only }, chat) => decideListed(chat, 'reject', only),
    undo: ({ turn }, chat) => act(() => undo(chat, turn)),
  });
  const watching = watchStagedFiles(chats, (chat) => {
    (chat === chats.shown ? act(() => Promise.resolve()) : inOrder(() => refresh(chat))).catch(logFault);
  });

  return {
    open: (file) => inOrder(() => open(file)),
    textOf: (uri) => restored.then(() => documents.textOf(uri)),
    commands: {
      reviewChanges: () => inOrder(() => open()),
      acceptChange: onOneClick(acceptChange),
      rejectChange: onOneClick(async (argument) => rejectChange(await spotFor(argument))),
      rejectChangeWithNote,
      nextChange: () => inOrder(() => step(1)),
      previousChange: () => inOrder(() => step(-1)),
      compareChanges: () =>
        inOrder(async () => {
          const spot = await spotFor(undefined);
          if (spot) await documents.compare(spot.layout);
        }),
      acceptAllChanges: () => restored.then(() => decideListed(chats.shown, 'accept')),
      rejectAllChanges: () => restored.then(() => decideListed(chats.shown, 'reject')),
      undoChanges: () => act(() => undo(chats.shown)),
    },
    dispose: () => void vscode.Disposable.from(documents, watching, stray).dispose(),
  };
}
