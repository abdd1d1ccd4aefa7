import { describeFailure } from '../../base/failure';
import { plural } from '../../base/text';
import type { Chat } from '../../chat/chat';
import { accept, reject } from '../../workspace/changes/decisions';
import { changesCodeThatRuns, deletesMost, MOVE, partsOf, type Review } from '../../workspace/changes/review';
import { type Choice, choose, type Dialog } from '../terminal/choose';
import type { Screen } from '../terminal/screen';
import { showHunk } from './hunks';
import { describeChange, listChanges } from './leftovers';

const CHOICES = {
  accept: { key: 'y', label: 'Accept' },
  reject: { key: 'n', label: 'Reject (add why, if you like)', takesText: true },
  acceptAll: { key: 'a', label: 'Accept all' },
  rejectAll: { key: 'r', label: 'Reject all' },
  later: { key: 'q', label: 'Later' },
} satisfies Record<string, Choice>;

interface Occasion {
  /** A command needs the files, so nothing can be left for later. */
  isAwaited: boolean;
  signal: AbortSignal;
}

/** Goes through the staged hunks one by one. Returns the reasons that the user gave for rejecting, as a message. */
export async function reviewChanges(
  chat: Chat,
  dialog: Dialog,
  { isAwaited, signal }: Occasion,
): Promise<string | undefined> {
  const { area } = chat;
  const { screen } = dialog;
  const { turn } = chat.transcript.current;
  const before = chat.journal.entries.length;
  const remarks: string[] = [];
  let reviews = await area.reviews();
  const heading = `${plural(reviews.length, 'file')} to review${isAwaited ? ' before the agent can go on' : ''}`;
  screen.say(`\n${screen.err('bold', heading)}`);
  await listChanges(chat, reviews, screen);

  async function decide(key: string, text: string, review: Review, part: string): Promise<void> {
    const { file } = review.change;
    if (key === CHOICES.accept.key) await accept(area, file, [part], turn);
    if (key === CHOICES.reject.key) {
      const rejected = await reject(area, file, [part]);
      if (rejected && text) remarks.push(`I rejected ${rejected}: ${text}`);
    }
    for (const each of reviews) {
      if (key === CHOICES.acceptAll.key) await accept(area, each.change.file, partsOf(each), turn);
      if (key === CHOICES.rejectAll.key) await reject(area, each.change.file, partsOf(each));
    }
  }

  // The files are read again after each answer, since the user may be editing them meanwhile.
  for (; reviews[0]; reviews = await area.reviews()) {
    const [review] = reviews;
    const [part = MOVE] = partsOf(review);
    const isOutOfDate = partsOf(review, true).includes(part);
    const left = reviews.flatMap((each) => partsOf(each)).length;
    showPart(review, part, left, screen);
    if (isOutOfDate) screen.warn('The file has changed here since, so this cannot be accepted.');

    const choices = [
      ...(isOutOfDate ? [] : [CHOICES.accept]),
      CHOICES.reject,
      ...(isOutOfDate ? [] : [CHOICES.acceptAll]),
      CHOICES.rejectAll,
      ...(isAwaited ? [] : [CHOICES.later]),
    ];
    const { key, text } = await choose(dialog, choices, signal);
    if (key === CHOICES.later.key) break;
    await decide(key, text, review, part).catch((error: unknown) => screen.problem(describeFailure(error).message));
  }

  const decisions = chat.journal.entries.slice(before).filter((entry) => entry.type === 'reviewed');
  const total = (kind: 'accepted' | 'rejected'): number => decisions.reduce((sum, entry) => sum + entry[kind], 0);
  screen.note(`${total('accepted')} accepted, ${total('rejected')} rejected`);
  return remarks.join('\n') || undefined;
}

function showPart(review: Review, part: string, left: number, screen: Screen): void {
  const { err } = screen;
  const hunk = review.hunks.find(({ id }) => id === part);
  const shown = hunk ? { ...review, hunks: [hunk], move: undefined } : { ...review, hunks: [] };
  screen.say(`\n${err('dim', '──')} ${err('bold', describeChange(shown, err))}  ${err('dim', `(${left} left)`)}`);
  if (hunk) screen.say(showHunk(review, hunk, err));
  if (deletesMost(review)) screen.warn('This removes most of the file.');
  if (changesCodeThatRuns(review)) screen.warn('Other programs run this file without asking.');
}
