import * as vscode from 'vscode';
import { describeFailure, Failure } from '../../base/failure';
import type { Chat } from '../../chat/chat';
import { accept, reject } from '../../workspace/changes/decisions';
import { partsOf, type Review } from '../../workspace/changes/review';
import { latestUndoableTurn, undoTurn } from '../../workspace/changes/undo';
import type { OpenChat } from '../chat/open-chat';
import { plainText } from '../text';

// What the user can decide for many hunks at once.

export const NOTHING_TO_REVIEW = 'There are no changes to review.';

export function say(message: string): void {
  void vscode.window.showInformationMessage(plainText(message));
}

/** `listed` is what the panel has shown, and not what the agent staged a moment ago. */
export async function decideAll(open: OpenChat, decision: 'accept' | 'reject', listed: Review[]): Promise<void> {
  if (listed.length === 0) {
    say(NOTHING_TO_REVIEW);
    return;
  }
  if (decision === 'accept' && listed.every((review) => partsOf(review, false).length === 0)) {
    const what = listed.length > 1 ? `${listed.length} files have` : `${listed[0]?.name ?? ''} has`;
    const cause = `${what} changed on the same lines, so these changes are out of date`;
    throw new Failure('conflict', `Nothing was accepted: ${cause}. Reject them, or ask for them again.`);
  }
  await open.use((chat) => decideEach(chat, decision, listed));
}

/** One file that cannot be written does not hold back the others. */
async function decideEach({ area, transcript }: Chat, decision: 'accept' | 'reject', reviews: Review[]): Promise<void> {
  const faults: string[] = [];
  for (const review of reviews) {
    const [{ file }, parts] = [review.change, partsOf(review)];
    const deciding =
      decision === 'accept' ? accept(area, file, parts, transcript.current.turn) : reject(area, file, parts);
    await deciding.catch((error: unknown) => faults.push(describeFailure(error).message));
  }
  if (faults.length > 0) throw new Failure('refused', faults.join(' '));
}

export async function undo(open: OpenChat, turn = latestUndoableTurn(open.chat?.journal.entries ?? [])): Promise<void> {
  if (turn === undefined) {
    say('There are no accepted changes to undo in this chat.');
    return;
  }
  await open.use(async ({ area, transcript }) => {
    const left = await undoTurn(area, turn);
    // The chat says why at its end, which is out of sight from an earlier turn.
    const reason = transcript.items.at(-1);
    if (left.length > 0 && turn < transcript.current.turn && reason?.kind === 'notice') say(reason.text);
  });
}
