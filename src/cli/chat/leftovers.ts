import type { ApprovalRequest } from '../../agent/approval';
import { groupByFolder } from '../../base/folders';
import { plural, shorten } from '../../base/text';
import type { Chat } from '../../chat/chat';
import { evidenceFor, proofFor } from '../../shell/draft/evidence';
import { countLines } from '../../workspace/changes/hunks';
import { changesCodeThatRuns, type Review } from '../../workspace/changes/review';
import type { Host } from '../host';
import { checkLine, lineCounts } from '../terminal/format';
import type { Paint, Screen } from '../terminal/screen';
import { plainLine, spelledOut } from '../terminal/text';

const MAX_ROWS = 50;
const KINDS = { edit: '', create: 'new file', delete: 'deleted' };

export function describeChange({ name, change, hunks, move }: Review, paint: Paint): string {
  const names = spelledOut(move ? `${name} → ${move.name}` : name).replaceAll('\n', '\\n');
  return [names, lineCounts(countLines(hunks), paint), paint('dim', KINDS[change.kind])].filter(Boolean).join('  ');
}

const OUTCOMES = { passed: 'passed', failed: 'failed', unclear: 'exited with 0, but is no sure pass' };

/** The staged files, and which commands passed or failed on them. */
export async function listChanges({ area }: Chat, reviews: Review[], screen: Screen): Promise<void> {
  const { err } = screen;
  for (const [name, group] of groupByFolder(reviews, MAX_ROWS)) {
    const [only] = group.length === 1 ? group : [];
    const counts = lineCounts(countLines(group.flatMap(({ hunks }) => hunks)), err);
    screen.say(
      `  ${only ? describeChange(only, err) : `${plainLine(name)}  ${plural(group.length, 'file')}  ${counts}`}`,
    );
  }
  for (const { command, outcome, isCurrent } of await evidenceFor(area, reviews)) {
    const mark = !isCurrent ? err('dim', '·') : outcome === 'passed' ? err('green', '✓') : err('red', '✗');
    const when = isCurrent ? 'on these changes' : 'earlier, on other changes';
    screen.say(`  ${mark} ${shorten(plainLine(command), 200)} ${err('dim', `${OUTCOMES[outcome]} ${when}`)}`);
  }
  const proof = await proofFor(area, reviews);
  if (!proof?.isCurrent) return;
  screen.say(`  ${err('bold', proof.headline)}`);
  for (const check of proof.checks) screen.say(`  ${checkLine(check, err)}`);
  for (const reason of proof.reasons) screen.say(`  ${plainLine(reason)}`);
}

// Each of these says what a chat left undone, and returns whether there was any.

export async function reportStaged(chat: Chat, screen: Screen): Promise<boolean> {
  const reviews = await chat.area.reviews();
  if (reviews.length === 0) return false;
  screen.warn(`Changes to ${plural(reviews.length, 'file')} were not written:`);
  await listChanges(chat, reviews, screen);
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
