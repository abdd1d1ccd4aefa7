import type { Frame, Locator } from 'playwright-core';
import type { Editor } from '../../test/support/editor';

// Scripts for a page are text, since tsx adds helpers to functions that the page lacks.

export async function panelFrame(editor: Editor): Promise<Frame> {
  const body = await editor.panel.locator('body').elementHandle();
  return (await body!.ownerFrame())!;
}

export const inPanel = async <T>(editor: Editor, script: string): Promise<T> =>
  (await panelFrame(editor)).evaluate<T>(script);

/** Gives the time of the click, which leaves out Playwright's wait for the element. */
export async function click({ page }: Editor, target: Locator): Promise<number> {
  await target.hover();
  await page.mouse.down();
  const at = Date.now();
  await page.mouse.up();
  return at;
}

/** From the time that `act` gives until the first frame in which `condition` holds has been painted. */
export async function timeUntil(frame: Frame, condition: string, act: () => Promise<number>): Promise<number> {
  await frame.evaluate(`void (window.shownAt = new Promise((resolve, reject) => {
    if (${condition}) reject(new Error('It was shown before the action'));
    const look = () => (${condition}) ? setTimeout(() => resolve(Date.now())) : requestAnimationFrame(look);
    requestAnimationFrame(look);
    setTimeout(() => reject(new Error('It was not shown in a minute')), 60_000);
  }))`);
  const startedAt = await act();
  return (await frame.evaluate<number>('window.shownAt')) - startedAt;
}
