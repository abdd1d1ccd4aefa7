import type { Chat } from '../../chat/chat';
import { proposedPlan } from '../../chat/plan-first';
import type { Host } from '../host';
import { choose } from '../terminal/choose';
import { editText } from '../terminal/edit-text';
import { indent, spelledOut } from '../terminal/text';

const CHOICES = [
  { key: 'y', label: 'Approve' },
  { key: 'e', label: 'Edit' },
  { key: 'n', label: 'Keep planning (add what to change, if you like)', takesText: true },
];

/** Gives what the agent goes on with: an approval, which is then posted, or `remarks`. Undefined if it does not go on. */
export async function askAboutPlan(
  chat: Chat,
  { dialog, screen }: Host,
  signal: AbortSignal,
): Promise<{ remarks?: string } | undefined> {
  if (!dialog) {
    screen.note('Nothing was changed. To carry the plan out, run throughline chat --continue --approve-plan.');
    return undefined;
  }
  let plan = proposedPlan(chat.journal.entries) ?? '';
  for (;;) {
    screen.say(
      `\n${screen.err('bold', 'Carry out this plan?')}\n${indent(spelledOut(plan), `  ${screen.err('dim', '│')} `)}`,
    );
    const { key, text } = await choose(dialog, CHOICES, signal);
    if (key === 'n') return text ? { remarks: text } : undefined;
    if (key === 'y') break;
    plan = (await editText(dialog, `${plan}\n`, signal)).trim() || plan;
  }
  await chat.approvePlan(plan);
  return {};
}
