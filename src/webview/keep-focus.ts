const HOME = '[data-focus-home]';

const isUsable = (element: Element): boolean => element.isConnected && !element.matches(':disabled, [hidden] *');

/**
 * Most buttons go away once pressed, which would leave a keyboard user nowhere. When the focused element is removed,
 * hidden or disabled, the focus goes to the nearest element that has `data-focus-home`, or else to the selected tab.
 * So it does when the panel is opened, as in the editor's own views.
 */
export function keepFocus(root: HTMLElement): void {
  /** The element that last had the focus, then its ancestors as they were. */
  let path: HTMLElement[] = [];
  /** After a click on plain text, the focus is meant to be nowhere. */
  let wasClicked = false;

  function restore(): void {
    const [focused] = path;
    if (!document.hasFocus() || (!focused && wasClicked)) return;
    if (focused && isUsable(focused)) {
      if (document.activeElement === document.body) focused.focus({ preventScroll: true });
      return;
    }
    const homes = [...path, root].flatMap((ancestor) => [ancestor, ...ancestor.querySelectorAll<HTMLElement>(HOME)]);
    const home = homes.find((element) => element.matches(HOME) && isUsable(element));
    (home ?? root.querySelector<HTMLElement>('[role=tab][aria-selected=true]'))?.focus({ preventScroll: true });
  }

  root.addEventListener('focusin', (event) => {
    path = event.composedPath().filter((target) => target instanceof HTMLElement);
  });
  document.addEventListener('pointerdown', ({ target }) => {
    wasClicked = true;
    if (!(target instanceof Node && path[0]?.contains(target))) path = [];
  });
  new MutationObserver(restore).observe(root, {
    subtree: true,
    childList: true,
    attributeFilter: ['hidden', 'disabled'],
  });
  window.addEventListener('blur', () => (wasClicked = false));
  // A frame forgets its focused element while a picker or a dialog has the focus.
  window.addEventListener('focus', () => setTimeout(restore));
}
