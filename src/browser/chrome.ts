import { untilAborted } from '../base/waiting';
import type { Step } from './checks/check';
import { collectEvents } from './events';
import { findBrowser } from './find';
import { openGate } from './gate';
import { formatOutline, linesOf } from './outline';
import type { PageEvent } from './page-event';
import { startChrome } from './process';
import { StepFailure } from './step-failure';
import { isUnresponsive, performStep, treeOf } from './steps';
import { followTabs, unreachableIn } from './tabs';

// Import only types from this file, or load it with import(): it brings Puppeteer.

export interface PageView {
  url: string;
  title: string;
  /** The accessibility tree as indented lines, which name elements as steps do. */
  outline: string;
}

/** One browser in a fresh profile. It acts on its newest tab, so it follows popups. */
export interface Browser {
  /** Throws `StepFailure` when the page does not do what the step needs. */
  perform(step: Step, signal: AbortSignal): Promise<void>;
  read(): Promise<PageView>;
  /** What fits the window, as a base64 JPEG. */
  screenshot(): Promise<string>;
  /** The events since the last call. */
  takeEvents(): PageEvent[];
  isOpen(): boolean;
  close(): Promise<void>;
}

interface BrowserOptions {
  /** The origins beyond this machine that pages may reach. It is read on each connection, so it may grow. */
  origins: ReadonlySet<string>;
  /** How long a step waits for its element or text. */
  patienceMs: number;
}

export type LaunchBrowser = (options: BrowserOptions) => Promise<Browser>;

/** `path` is the user's choice of browser, or empty for the usual places. */
export async function launchChrome(path: string, { origins, patienceMs }: BrowserOptions): Promise<Browser> {
  const program = await findBrowser(path);
  const gate = await openGate(origins);
  const { chrome, stop } = await startChrome(program, gate.flags).catch((error: unknown) => {
    gate.close();
    throw error;
  });
  chrome.once('disconnected', () => gate.close());
  const events = collectEvents(origins);
  const tabs = followTabs(chrome, (tab) => events.watch(tab));

  /** The browser's own error page is no page of the app, and nothing can be expected of it. */
  async function assertLoaded(): Promise<void> {
    const address = await unreachableIn(await tabs.current()).catch(unlessTabClosed);
    if (address === undefined) return;
    const cause = events.noteIfBlocked(address) ? 'is not an allowed origin' : 'did not load';
    throw new StepFailure(`The page went to ${address}, which ${cause}.`);
  }

  function unlessTabClosed(error: unknown): undefined {
    if (!chrome.connected || !(error instanceof Error) || error.name !== 'TargetCloseError') throw error;
  }

  async function perform(step: Step, signal: AbortSignal): Promise<void> {
    await ('open' in step ? tabs.closePopups() : assertLoaded());
    const performed = performStep(step, { page: tabs.current, patienceMs, signal });
    // A popup may close itself on a click or a key before the browser has answered.
    await ('click' in step || 'press' in step ? performed.catch(unlessTabClosed) : performed);
    if ('expect' in step || 'expect_no' in step) return;
    await tabs.settle(signal);
    await assertLoaded();
  }

  async function read(): Promise<PageView> {
    const tab = await tabs.current();
    const unreachable = await unreachableIn(tab);
    if (unreachable !== undefined) return { url: unreachable, title: 'Not loaded', outline: '' };
    const root = await treeOf(tab);
    return { url: tab.url(), title: root.name ?? '', outline: formatOutline(linesOf(root)) };
  }

  async function giveUpIfFrozen(error: unknown): Promise<never> {
    if (!isUnresponsive(error)) throw error;
    await stop();
    throw new StepFailure('The page stopped responding, so the browser was closed. Look for an endless loop.');
  }

  return {
    perform: (step, signal) => untilAborted(perform(step, signal).catch(giveUpIfFrozen), signal),
    read: () => read().catch(giveUpIfFrozen),
    screenshot: async () => (await tabs.current()).screenshot({ type: 'jpeg', quality: 80, encoding: 'base64' }),
    takeEvents: () => events.take(),
    isOpen: () => chrome.connected,
    close: stop,
  };
}
