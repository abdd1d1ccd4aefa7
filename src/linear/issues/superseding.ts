import { changedFields, type IssueChanges } from '../issue';
import { willBeResent, type Write, type WriteOf } from '../writes';

type Update = WriteOf<'updateIssue'>;

/** The writes without what a later one replaces, so that no older decision can land after a newer one. */
export function latestOnly(writes: Write[]): Write[] {
  return writes.reduce<Write[]>((earlier, write) => {
    const others = earlier.filter((it) => !supersedes(write, it));
    return write.kind === 'updateIssue' ? withUpdate(others, write) : [...others, write];
  }, []);
}

function supersedes(write: Write, earlier: Write): boolean {
  if (write.kind !== 'topicComment' || earlier.kind !== 'topicComment') return write.id === earlier.id;
  return write.replace && write.topic === earlier.topic && write.issue.id === earlier.issue.id;
}

/** Appends an update, which takes its fields over from the earlier updates of its issue. */
function withUpdate(writes: Write[], update: Update): Write[] {
  let latest = update;
  const kept = writes.flatMap((write): Write[] => {
    if (write.kind !== 'updateIssue' || write.issue.id !== update.issue.id) return [write];
    const shared = changedFields(write.changes).filter((field) => update.changes[field] !== undefined);
    if (shared.length === 0) return [write];
    const rest = changedFields(write.changes).filter((field) => !shared.includes(field));
    // The list shows an unsent change as if it were made, so the earlier write knows better what Linear has.
    const seen = willBeResent(write.failure) ? only(write.before, shared) : {};
    latest = {
      ...latest,
      before: { ...latest.before, ...seen },
      replaced: [...(latest.replaced ?? []), ...(write.replaced ?? []), only(write.changes, shared)],
    };
    return rest.length > 0 || write.restore ? [{ ...write, changes: only(write.changes, rest) }] : [];
  });
  return [...kept, latest];
}

function only(values: IssueChanges, fields: (keyof IssueChanges)[]): IssueChanges {
  return Object.fromEntries(fields.map((field) => [field, values[field]]));
}
