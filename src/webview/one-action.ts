/** Controls that only show or hide something, on which each click counts. */
const REPEATABLE = '[aria-expanded], [role=switch], [role=tab]';

function drop(event: Event): void {
  if (!(event.target instanceof Element) || !event.target.closest('button')?.matches(`:not(${REPEATABLE})`)) return;
  event.preventDefault();
  event.stopPropagation();
}

/**
 * Makes a double click, or a held Enter, one action on any button. A pressed button often gives way to the next one of
 * its kind, which the user has not yet seen.
 */
export function actOnce(root: HTMLElement): void {
  root.addEventListener('click', (event) => event.detail > 1 && drop(event), { capture: true });
  root.addEventListener('keydown', (event) => event.repeat && event.key === 'Enter' && drop(event), { capture: true });
}
