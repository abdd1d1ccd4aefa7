import { isDeepStrictEqual } from 'node:util';
import type { PanelState } from '../protocol/panel';
import type { Panel } from './panel';

export type Show = (state: Partial<PanelState>) => void;

/** Sends the panel only the fields that differ from what it has, since most updates change nothing. */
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
