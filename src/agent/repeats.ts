import type { Agent } from './agent';
import { callsIn, type ToolCall } from './journal/history';
import { entriesSince, note } from './journal/journal';

const TOLD_AT = 3;
const PAUSED_AT = 6;

/** Tells the model when it keeps making a call that fails, and says whether it is time to pause. */
export function checkRepeats(agent: Agent): boolean {
  const { journal } = agent;
  const failed = entriesSince(journal.entries, 'reply').flatMap((it) =>
    it.type === 'result' && it.isError ? it.id : [],
  );
  if (failed.length === 0) return false;
  const repeats = repeatsOf(agent);
  const [worst] = failed.flatMap((id) => repeats.get(id) ?? []).sort((a, b) => b.count - a.count);
  if (!worst || worst.count < TOLD_AT) return false;
  const advice = 'It will fail again. Take another way, or say what blocks you.';
  journal.append(note(`The same ${worst.name} call has failed ${worst.count} times with nothing changed. ${advice}`));
  return worst.count >= PAUSED_AT;
}

/** For each failed call, how often it had failed by then. An edit, a command that worked or a message starts afresh. */
function repeatsOf({ journal, tools }: Agent): Map<string, { name: string; count: number }> {
  const reads = new Set(tools.flatMap(({ readOnly, definition }) => (readOnly ? definition.name : [])));
  const calls = new Map<string, ToolCall>();
  const counts = new Map<string, number>();
  const repeats = new Map<string, { name: string; count: number }>();
  for (const entry of entriesSince(journal.entries, 'started')) {
    if (entry.type === 'message') counts.clear();
    if (entry.type === 'reply') for (const call of callsIn(entry.content)) calls.set(call.id, call);
    const call = entry.type === 'result' && calls.get(entry.id);
    if (!call) continue;
    if (entry.isError) {
      const key = JSON.stringify([call.name, Object.entries(call.input ?? {}).sort()]);
      const count = (counts.get(key) ?? 0) + 1;
      counts.set(key, count);
      repeats.set(call.id, { name: call.name, count });
    } else if (!reads.has(call.name)) counts.clear();
  }
  return repeats;
}
