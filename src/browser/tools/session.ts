import { Failure } from '../../base/failure';
import type { Step } from '../checks/check';
import type { Browser, LaunchBrowser } from '../chrome';

const PATIENCE_MS = 5000;
const IDLE_MS = 15 * 60_000;

/** One conversation's browser, and what has been done in it since its profile was fresh. */
export interface BrowserSession {
  /** The origins that the user has allowed in this conversation. */
  readonly origins: Set<string>;
  /** The steps that worked. They outlast the browser, so they can still be saved. */
  steps(): Step[];
  /** Starts the browser if it is not running, or else again if `fresh`. */
  start(fresh: boolean): Promise<void>;
  browser(): Browser;
  perform(step: Step, signal: AbortSignal): Promise<void>;
  /** The page as the model last saw it, so that it is not sent again unchanged. */
  lastSeen?: string;
  close(): Promise<void>;
}

export function createBrowserSession(launch: LaunchBrowser, patienceMs = PATIENCE_MS): BrowserSession {
  const origins = new Set<string>();
  let running: Browser | undefined;
  let starting: Promise<unknown> | undefined;
  let idle: ReturnType<typeof setTimeout> | undefined;
  let steps: Step[] = [];

  function browser(): Browser {
    if (!running?.isOpen()) throw new Failure('refused', 'No page is open. Use the open action first.');
    clearTimeout(idle);
    idle = setTimeout(() => void close(), IDLE_MS);
    return running;
  }

  async function close(): Promise<void> {
    await starting?.catch(() => undefined);
    clearTimeout(idle);
    const closing = running;
    running = undefined;
    await closing?.close();
  }

  return {
    origins,
    browser,
    close,
    steps: () => steps,
    async start(fresh) {
      if (running?.isOpen() && !fresh) return;
      await close();
      await (starting = launch({ origins, patienceMs }).then((started) => (running = started)));
      steps = [];
    },
    async perform(step, signal) {
      await browser().perform(step, signal);
      steps.push(step);
    },
  };
}
