import type { Entry, EntryOf } from '../agent/journal/entries';
import { note } from '../agent/journal/journal';
import type { Language, Problem } from '../base/language';
import { plural } from '../base/text';
import { partsOf } from '../workspace/changes/review';
import { dropSettled } from '../workspace/changes/staging-area';
import type { Files } from '../workspace/tools/files';
import { listProblems, visibleTo } from '../workspace/tools/positions';

/** Notes for the agent about its edits: staged ones that went out of date, and new errors after accepted ones. */
interface EditFeedback {
  observe(entry: Entry): void;
  take(): Promise<EntryOf<'note'>[]>;
}

export function watchEditFeedback(files: Files, language: Language | undefined): EditFeedback {
  const toldOutOfDate = new Set<string>();
  /** The errors from before an edit was written. Undefined when no edit was written lately. */
  let knownErrors: Problem[] | undefined;
  let wroteSinceEnd = false;
  const errors = (): Problem[] => language?.problems().filter(({ severity }) => severity === 'error') ?? [];

  async function outOfDate(): Promise<EntryOf<'note'>[]> {
    // With no trusted folder, nothing is known of the files.
    if (files.area.workspace.rootNames().length === 0) return [];
    const names = (await files.area.exclusively(() => dropSettled(files.area))).flatMap((review) => {
      const untold = partsOf(review, true)
        .map((part) => part + review.name)
        .filter((key) => !toldOutOfDate.has(key));
      for (const key of untold) toldOutOfDate.add(key);
      return untold.length > 0 ? [review.name] : [];
    });
    const text = `${names.join(', ')} changed where you had staged edits. Those edits are out of date and will not apply.`;
    return names.length > 0 ? [note(text)] : [];
  }

  async function newErrors(): Promise<EntryOf<'note'>[]> {
    if (!knownErrors) return [];
    const now = errors();
    const fresh = await visibleTo(files, without(now, knownErrors));
    knownErrors = now;
    if (fresh.length === 0) return [];
    const label = `${plural(fresh.length, 'new error')} since the accepted edits`;
    return [note(`${label}. Fix any that they caused.\n${listProblems(files, fresh)}`, { label, wakes: true })];
  }

  return {
    observe(entry) {
      if (entry.type === 'writing') {
        knownErrors ??= errors();
        wroteSinceEnd = true;
      } else if (entry.type === 'end') {
        // A whole turn has passed with no write, so later errors are the user's own.
        if (!wroteSinceEnd) knownErrors = undefined;
        wroteSinceEnd = false;
      }
    },
    take: async () => [...(await outOfDate()), ...(await newErrors())],
  };
}

/** The problems that are not among the `known`. Lines move with every edit, so only file and message are compared. */
function without(problems: Problem[], known: Problem[]): Problem[] {
  const keyOf = ({ path, message }: Problem): string => `${path}\n${message}`;
  const counts = new Map<string, number>();
  for (const problem of known) counts.set(keyOf(problem), (counts.get(keyOf(problem)) ?? 0) + 1);
  return problems.filter((problem) => {
    const left = counts.get(keyOf(problem)) ?? 0;
    counts.set(keyOf(problem), left - 1);
    return left <= 0;
  });
}
