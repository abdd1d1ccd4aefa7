import type { Entry } from './entries';

/** The turn that each entry is in. A turn runs from a message to the next one that finds the agent idle. */
export function turnsOf(entries: readonly Entry[]): number[] {
  let turn = 0;
  let isIdle = true;
  return entries.map(({ type }) => {
    if (type === 'message' && isIdle) turn++;
    if (type === 'message' || type === 'started' || type === 'end') isIdle = type === 'end';
    return turn;
  });
}
