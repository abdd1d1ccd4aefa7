import type { ApprovalRequest } from '../../core/approval';
import { countLines } from '../../core/changes/hunks';
import { changesCodeThatRuns, type Review } from '../../core/changes/review';
import { plural, shorten } from '../../core/text';
import type { Chat } from '../../workflows/chat/chat';
import type { Host } from '../host';
import { lineCounts } from '../terminal/format';
import type { Paint, Screen } from '../terminal/screen';
import { plainLine, spelledOut } from '../terminal/text';

// Each of these says what a chat left undone, and returns whether there was any.

const KINDS = { edit: '', create: 'new file', delete: 'deleted' };

export function describeChange({ name, change, hunks, move }: Review, paint: Paint): string {
  const names = spelledOut(move ? `${name} → ${move.name}` : name).replaceAll('\n', '\\n');
  return [names, lineCounts(countLines(hunks), paint), paint('dim', KINDS[change.kind])].filter(Boolean).join('  ');
}

export async function reportStaged(chat: Chat, screen: Screen): Promise<boolean> {
  const reviews = await chat.area.reviews();
  if (reviews.length === 0) return false;
  screen.warn(`Changes to ${plural(reviews.length, 'file')} were not written:`);
  for (const review of reviews) screen.say(`  ${describeChange(review, screen.err)}`);
  screen.note('They are kept. Review them on a terminal with throughline chat --continue, or in the editor.');
  if (!chat.acceptsEdits) screen.note('With --accept-edits, edits are written as they come.');
  else if (reviews.some(changesCodeThatRuns)) {
    screen.note('A file that other programs run by themselves needs review even with --accept-edits.');
  }
  return true;
}

export function reportRefused(requests: ApprovalRequest[], { screen, secrets }: Host): boolean {
  if (requests.length === 0) return false;
  screen.warn('Refused, since there is no terminal to ask on:');
  const lines = requests.map(({ title, fields }) => plainLine(secrets.redact(`${title} ${fields[0]?.value ?? ''}`)));
  for (const line of new Set(lines)) screen.say(`  ${shorten(line, 300)}`);
  return true;
}

/** The editor would keep trying by itself. This process is about to end, so it tries once more. */
export async function reportUnsent(host: Host): Promise<boolean> {
  const { outbox } = await host.linear();
  if (!host.signal.aborted) await outbox.flush();
  const { length } = await outbox.unsent();
  if (length === 0) return false;
  host.screen.warn(`${plural(length, 'write')} did not reach Linear.`);
  host.screen.note(
    'Nothing is lost. The editor lists what is unsent, and the next chat that writes to Linear tries again.',
  );
  return true;
}
