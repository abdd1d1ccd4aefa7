import type { Page } from 'playwright-core';
import manifest from '../../../package.json';
import { eventually } from '../eventually';

const ownCommands = manifest.contributes.commands.map(({ title }) => title);
const OWN_WEBVIEW = `iframe.webview[src*="extensionId=${manifest.publisher}.${manifest.name}&"]`;
// A frame's address says what it is for only if its view was showing while the extension started.
const OVER_AN_EDITOR = '[data-parent-flow-to-element-id^="webview-editor"]';

/** What a person does in the editor's window, by keyboard and mouse. */
export function workbench(page: Page) {
  const quickInput = page.locator('.quick-input-widget');
  const input = quickInput.locator('.quick-input-box input');
  const sidebar = page.locator('.part.sidebar');
  const activityItem = page.locator('.part.activitybar').getByRole('tab', { name: /^Throughline/ });
  const webviewIn = (holder: string) => page.frameLocator(`${holder} > ${OWN_WEBVIEW}`).frameLocator('#active-frame');
  const panel = webviewIn(`:not(${OVER_AN_EDITOR})`);
  const rowOf = (label: string) =>
    quickInput.locator('.monaco-list-row', { has: page.getByText(label, { exact: true }) }).first();

  /** The list is computed as it opens, and a view that loads or an editor that closes can take the focus, so this tries again. */
  async function choose(query: string, label: string) {
    await eventually(async () => {
      if (await quickInput.isVisible()) await input.press('Escape', { timeout: 5000 });
      await page.keyboard.press('F1');
      await input.fill(query, { timeout: 5000 });
      await rowOf(label).waitFor({ timeout: 5000 });
      // Looking and clicking are one step, so that the list cannot close between them.
      return rowOf(label).evaluate((row: HTMLElement) => row.checkVisibility() && (row.click(), true));
    }, 60_000);
  }

  /** Runs a command by its full title in the palette. Throughline's own need no category. */
  async function runCommand(title: string) {
    const label = ownCommands.includes(title) ? `Throughline: ${title}` : title;
    await choose(`>${label}`, label);
  }

  async function openPanel() {
    // A loading window marks no view until it has restored the last one, and a click on an open view closes it.
    const anyOpen = page.locator('.part.activitybar [aria-selected=true]');
    await eventually(async () => (await anyOpen.isVisible()) || !(await sidebar.isVisible()), 90_000);
    if ((await activityItem.getAttribute('aria-selected')) !== 'true') await activityItem.click();
    await panel.locator('body *').filter({ visible: true }).first().waitFor({ timeout: 90_000 });
  }

  return {
    /** The inside of the sidebar's webview. */
    panel,
    /** The inside of the webview that is open as an editor. */
    webviewEditor: webviewIn(OVER_AN_EDITOR),
    quickInput,
    runCommand,
    openPanel,

    async openFile(path: string) {
      const name = path.split('/').at(-1)!;
      await choose(path, name);
      await page.locator(`.editor-instance .monaco-editor.focused[data-uri$="/${encodeURIComponent(name)}"]`).waitFor();
    },

    /** Types into the input box that a command opened, and presses Enter. */
    async answerInput(text: string) {
      await eventually(async () => (await input.isVisible()) && !(await input.inputValue()).startsWith('>'));
      await input.fill(text);
      await input.press('Enter');
    },

    /** Clicks the item with this label in the open quick pick. */
    pick: (label: string) => rowOf(label).click(),

    notification: (text: string | RegExp) => page.locator('.notification-toast', { hasText: text }),

    /** The lenses of this title in the visible editors. Their order in the page is not that of their lines. */
    lenses: (title: string) =>
      page.locator('.codelens-decoration a', { hasText: new RegExp(`^\\s*${title}\\s*$`) }).filter({ visible: true }),

    async setSidebarWidth(width: number) {
      await eventually(async () => {
        const box = (await sidebar.boundingBox())!;
        if (Math.abs(box.width - width) <= 1) return true;
        await page.mouse.move(box.x + box.width, box.y + 20);
        await page.mouse.down();
        await page.mouse.move(box.x + width, box.y + 20, { steps: 3 });
        await page.mouse.up();
        await page.mouse.move(0, 0);
        return false;
      });
    },

    /** What axe finds wrong with the panel as it is now, one line for each element. */
    async accessibilityViolations(): Promise<string[]> {
      const { default: axe } = await import('axe-core');
      const frame = (await (await panel.locator('body').elementHandle())!.ownerFrame())!;
      await frame.evaluate(axe.source);
      // The panel is one part of the editor's page, so the rules for a whole page do not apply.
      const pageRules = ['landmark-one-main', 'page-has-heading-one', 'region'];
      const rules = Object.fromEntries(pageRules.map((id) => [id, { enabled: false }]));
      const { violations } = await frame.evaluate<import('axe-core').AxeResults>(
        `axe.run(${JSON.stringify({ rules })})`,
      );
      return violations.flatMap(({ id, help, nodes }) => nodes.map(({ html }) => `${id}: ${help}: ${html}`));
    },
  };
}
