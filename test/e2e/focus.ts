import type { Locator } from 'playwright-core';
import { eventually } from '../support/eventually';

/** Waits until a key press would go to this element of the panel. */
export const hasFocus = (element: Locator) =>
  eventually(() => element.evaluate((it) => it.ownerDocument.hasFocus() && it.ownerDocument.activeElement === it));
