import { isDeepStrictEqual } from 'node:util';
import type { Entry } from '../../agent/journal/entries';
import { extendTranscript, transcriptOf } from '../../agent/journal/transcript';
import type { AttemptView, RunsState } from '../../protocol/runs';
import type { RunStore } from '../../runs/run-store';
import { attemptView, type StoredAttempt } from './views';

const PAGE_ITEMS = 100;

/** The work that is open in the Runs tab. It is looked at many times a second, so each look reads only what is new. */
export interface OpenAttempt {
  id: string;
  showEarlier(): void;
  /** One call at a time. */
  look(stored: StoredAttempt, store: RunStore, isHere: boolean): Promise<Pick<RunsState, 'attempt' | 'workTranscript'>>;
}

export function openWork(id: string): OpenAttempt {
  const transcript = transcriptOf([]);
  let newEntries: (() => Promise<Entry[]>) | undefined;
  let latest: { source: unknown; view: AttemptView } | undefined;
  let count = PAGE_ITEMS;

  return {
    id,
    showEarlier: () => void (count += PAGE_ITEMS),
    async look(stored, store, isHere) {
      const { work, isLive } = stored;
      if (work.journalId) newEntries ??= store.journals.follow(work.journalId);
      for (const entry of (await newEntries?.()) ?? []) extendTranscript(transcript, entry);

      const source = { work, isLive, isHere };
      if (!latest || !isDeepStrictEqual(latest.source, source)) {
        latest = { source, view: await attemptView(stored, store, isHere) };
      }
      const { items, waiting } = transcript;
      return {
        attempt: latest.view,
        workTranscript: { items: [...items.slice(-count), ...waiting], earlier: Math.max(0, items.length - count) },
      };
    },
  };
}
