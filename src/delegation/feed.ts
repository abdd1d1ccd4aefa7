import { escapeMarkdown } from '../base/markdown';
import { changeTracker } from '../base/remembered';
import { createQueue } from '../base/waiting';
import type { Activity, SessionUpdate } from '../linear/agent-session';
import type { Tracker } from '../linear/tracker';

/** If Linear is slower than the work, lines are dropped, so that the answer does not wait behind them. */
const MAX_WAITING = 20;

/** Shows a turn's progress in its session. All of it can be done without, so a fault only loses a line. */
export interface Feed {
  /** A line that stays. */
  step(action: string, subject?: string, result?: string): void;
  /** Says what is going on or being waited for, until the next line. The same words are said only once. */
  status(text: string): void;
  /** What to say if it has been silent for long. */
  doing(text: string): void;
  update(changes: SessionUpdate): void;
  /** After this nothing more is sent, since any activity after the answer would show the app as working again. */
  close(): Promise<void>;
}

export function openFeed(tracker: Tracker, sessionId: string, keepAliveMs: number, signal: AbortSignal): Feed {
  const inOrder = createQueue();
  const isNew = changeTracker();
  let waiting = 0;
  let isOpen = true;
  let latest = 'Working';
  const keepAlive = setInterval(() => think(latest), keepAliveMs);

  function send(request: () => Promise<unknown>): void {
    if (!isOpen) return;
    waiting++;
    void inOrder(request)
      .catch(() => undefined)
      .finally(() => waiting--);
  }

  function post(activity: Activity): void {
    if (!isOpen || waiting >= MAX_WAITING) return;
    keepAlive.refresh();
    send(() => tracker.createActivity(crypto.randomUUID(), sessionId, activity, signal));
  }

  const think = (text: string): void => post({ type: 'thought', body: escapeMarkdown(text), isPassing: true });

  return {
    step: (action, parameter = '', result) =>
      post({ type: 'action', action, parameter, result: result && escapeMarkdown(result) }),
    status(text) {
      latest = text;
      if (isNew('status', text)) think(text);
    },
    doing: (text) => void (latest = text),
    update(changes) {
      if (isNew(Object.keys(changes).join(), JSON.stringify(changes)))
        send(() => tracker.updateSession(sessionId, changes, signal));
    },
    async close() {
      isOpen = false;
      clearInterval(keepAlive);
      await inOrder(() => Promise.resolve());
    },
  };
}
