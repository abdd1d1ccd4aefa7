import type { Browser as Chrome } from 'puppeteer-core/internal/api/Browser.js';
import type { CDPSession } from 'puppeteer-core/internal/api/CDPSession.js';
import type { Page } from 'puppeteer-core/internal/api/Page.js';
import type { Target } from 'puppeteer-core/internal/api/Target.js';
import { CdpPage } from 'puppeteer-core/internal/cdp/Page.js';
import { Failure } from '../base/failure';
import { sleep } from '../base/waiting';

const NETWORK_QUIET = { idleTime: 150, timeout: 3000 };
const POPUP_TIMEOUT_MS = 15_000;
const POPUP_POLL_MS = 50;

interface Tabs {
  /** The newest one that is still open. */
  current: () => Promise<Page>;
  closePopups(): Promise<void>;
  /** Lets the requests that a step set off finish, and a popup that it opened arrive. */
  settle(signal: AbortSignal): Promise<void>;
}

function sessionOf(tab: Page): CDPSession {
  if (tab instanceof CdpPage) return tab._client();
  throw new Error('The browser does not speak the DevTools protocol.');
}

/** The address that failed to load, if the tab shows the browser's error page in its place. */
export async function unreachableIn(tab: Page): Promise<string | undefined> {
  return (await sessionOf(tab).send('Page.getFrameTree')).frameTree.frame.unreachableUrl;
}

export function followTabs(chrome: Chrome, onTab: (tab: Page) => void): Tabs {
  const tabs: Promise<Page | null>[] = [];
  let inFront: Page | undefined;
  // Puppeteer announces a popup only once its page has begun to arrive, which can be long after the click.
  let popupsDue = 0;

  async function adopt(target: Target): Promise<Page | null> {
    const tab = await target.page().catch(() => null);
    if (!tab) return null;
    popupsDue = Math.max(0, popupsDue - 1);
    sessionOf(tab).on('Page.windowOpen', () => popupsDue++);
    onTab(tab);
    return tab;
  }
  tabs.push(...chrome.targets().map(adopt));
  chrome.on('targetcreated', (target) => void tabs.push(adopt(target)));

  const openTabs = async (): Promise<Page[]> =>
    (await Promise.all(tabs)).filter((tab): tab is Page => tab !== null && !tab.isClosed());

  async function current(): Promise<Page> {
    if (!chrome.connected) throw new Failure('unavailable', 'The browser has closed. Open the page again.');
    const tab = (await openTabs()).at(-1) ?? (await chrome.newPage());
    // A tab in the background draws no frames, and a click waits for one.
    if (tab !== inFront) await tab.bringToFront().catch(() => undefined);
    return (inFront = tab);
  }

  return {
    current,
    async closePopups() {
      await Promise.allSettled((await openTabs()).slice(1).map((tab) => tab.close()));
    },
    async settle(signal) {
      const first = await current();
      await first.waitForNetworkIdle(NETWORK_QUIET).catch(() => undefined);
      for (const end = Date.now() + POPUP_TIMEOUT_MS; popupsDue > 0 && Date.now() < end;)
        await sleep(POPUP_POLL_MS, signal);
      popupsDue = 0;
      const last = await current();
      if (last !== first) await last.waitForNetworkIdle(NETWORK_QUIET).catch(() => undefined);
    },
  };
}
