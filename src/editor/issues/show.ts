import { isDeepStrictEqual } from 'node:util';
import type { IssuesState } from '../../protocol/issues';
import type { Panel } from '../panel';

export type Show = (state: Partial<IssuesState>) => void;

/** Sends the panel only the fields that differ from what it has, since most syncs change nothing. */
export function showChangesIn(panel: Panel): Show {
  const shown = new Map<string, unknown>();
  return (state) => {
    const changed = Object.entries(state).filter(
      ([key, value]) => !shown.has(key) || !isDeepStrictEqual(shown.get(key), value),
    );
    for (const [key, value] of changed) shown.set(key, value);
    if (changed.length) panel.update(Object.fromEntries(changed));
  };
}
