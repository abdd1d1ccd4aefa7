import { codeSpan } from '../base/markdown';
import type { AgentSession } from '../linear/agent-session';
import { numberedIds } from '../linear/post-once';
import type { Tracker } from '../linear/tracker';

// A session's first activity names the server that has it, since only that one has the conversation. Linear accepts an id
// once, so of two servers exactly one wins. The other takes over only when Linear has found the first one silent.

const MAX_OWNERS = 20;

export const ownerIdsOf = (sessionId: string): string[] => numberedIds(MAX_OWNERS, 'owner', sessionId);

/** `new` if this server has just taken the session, which also tells Linear that it was heard. */
export async function takeSession(
  { id, named, isStale }: AgentSession,
  { tracker, serverId, repository }: { tracker: Tracker; serverId: string; repository: string },
  signal: AbortSignal,
): Promise<'new' | 'ours' | 'theirs'> {
  const mark = `server ${serverId.slice(0, 8)}`;
  const ids = ownerIdsOf(id);
  const latest = ids.flatMap((it) => named.filter((said) => said.id === it)).at(-1);
  if (latest?.body.includes(mark)) return 'ours';
  const next = ids[ids.indexOf(latest?.id ?? '') + 1];
  if (!next || (latest && !isStale)) return 'theirs';
  const body = `On it, in ${codeSpan(repository)} on ${codeSpan(mark)}.`;
  return (await tracker.createActivity(next, id, { type: 'thought', body }, signal)).body.includes(mark)
    ? 'new'
    : 'theirs';
}
