import type { Entry, EntryOf } from '../agent/journal/entries';
import { entriesSince, note } from '../agent/journal/journal';
import { latestPlan } from '../agent/journal/questions';
import { textOf } from '../agent/model';
import type { Tool } from '../agent/tool';
import { Failure } from '../base/failure';

// "Plan first" changes neither the prompt nor the tools. The model hears of it in a note, and each call is judged.

const ON =
  'Plan first is on: nothing can change until the user approves a plan, with a button or a key and not in words. ' +
  'Read, search and ask. Sandboxed commands run, but what they change is dropped. ' +
  'Then give the steps with update_plan, naming the files and the tests, and end your turn with the approach and its risks in a few sentences.';
const OFF = 'Plan first is off, so you can make changes.';
const REFUSAL = 'Plan first is on, so this did not run. Give your plan and end your turn, for the user to approve it.';

export function isPlanning(entries: readonly Entry[]): boolean {
  const latest = entries.findLast((entry) => entry.type === 'mode' && entry.planFirst !== undefined);
  return latest?.type === 'mode' && latest.planFirst === true;
}

/** Tells the model of a change of mode, and again after a summary. */
export function planningNotes(entries: readonly Entry[]): EntryOf<'note'>[] {
  const toldIn = (some: readonly Entry[]): boolean =>
    some.filter((entry) => entry.type === 'note').findLast((it) => it.planFirst !== undefined)?.planFirst ?? false;
  if (isPlanning(entries)) return toldIn(entriesSince(entries, 'summary')) ? [] : [note(ON, { planFirst: true })];
  return toldIn(entries) ? [note(OFF, { planFirst: false })] : [];
}

/** While `isOn`, the tool refuses each call that might change something. */
export function heldUntilApproved(tool: Tool, isOn: () => boolean): Tool {
  if (tool.readOnly) return tool;
  return {
    ...tool,
    async prepare(input, ...rest) {
      if (isOn() && !(await tool.onlyLooks?.(input))) throw new Failure('refused', REFUSAL);
      return tool.prepare(input, ...rest);
    },
  };
}

/** What waits for approval, as text to edit: the steps that the agent gave in its latest turn, or else its answer. */
export function proposedPlan(entries: readonly Entry[]): string | undefined {
  if (!isPlanning(entries)) return undefined;
  const turn = entriesSince(entries, 'message');
  const last = turn.findLast(({ type }) => type === 'end' || type === 'started');
  if (last?.type !== 'end' || last.reason !== 'answered') return undefined;
  const steps = latestPlan(turn)?.map(({ text }, index) => `${index + 1}. ${text}`);
  return steps?.join('\n') ?? textOf(turn.findLast((entry) => entry.type === 'reply')?.content ?? []).trim();
}

/** The user's message that approves a plan, as they left it. */
export function approvalOf(proposed: string, edited = proposed): string {
  const plan = edited.replaceAll('\r\n', '\n').trim();
  if (!plan) throw new Failure('refused', 'The plan is empty, so it was not approved.');
  return plan === proposed ? 'I approve the plan. Implement it.' : `I changed the plan. Implement this one:\n\n${plan}`;
}
