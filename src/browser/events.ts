import type { HTTPRequest } from 'puppeteer-core/internal/api/HTTPRequest.js';
import type { Page } from 'puppeteer-core/internal/api/Page.js';
import { describeFailure } from '../base/failure';
import { isLocal } from './addresses';
import { isAdmitted } from './gate';
import { type PageEvent } from './page-event';

const MAX_EVENTS = 50;
const MAX_EVENT_LENGTH = 100_000;

interface Events {
  watch(page: Page): void;
  /** Notes the address if the gate turns it away, and says whether it does. */
  noteIfBlocked(address: string): boolean;
  take(): PageEvent[];
}

export function collectEvents(origins: ReadonlySet<string>): Events {
  let events: PageEvent[] = [];

  function add(kind: PageEvent['kind'], whole: string): void {
    const text = whole.slice(0, MAX_EVENT_LENGTH);
    const alike = events.filter((event) => event.kind === kind);
    if (alike.length < MAX_EVENTS && !alike.some((event) => event.text === text)) events.push({ kind, text });
  }

  function noteIfBlocked(address: string): boolean {
    const url = /^(http|ws)s?:/.test(address) && URL.canParse(address) ? new URL(address) : undefined;
    if (!url || isLocal(url) || isAdmitted(origins, url)) return false;
    add('blocked', address.replace(/^ws/, 'http'));
    return true;
  }

  function addFailed(request: HTTPRequest, cause: string): void {
    // The browser asks for this by itself, and most apps have none.
    if (!request.url().endsWith('/favicon.ico')) add('failed request', `${request.method()} ${request.url()} ${cause}`);
  }

  return {
    noteIfBlocked,
    take() {
      const taken = events;
      events = [];
      return taken;
    },
    watch(page) {
      page.on('pageerror', (error) => add('console error', `Uncaught ${describeFailure(error).message}`));
      page.on('console', (message) => {
        const text = message.text();
        const socket = /^WebSocket connection to '(.+?)' failed/.exec(text)?.[1];
        // A failed request is reported below, with its address.
        if (message.type() !== 'error' || text.startsWith('Failed to load resource')) return;
        if (socket === undefined || !noteIfBlocked(socket)) add('console error', text);
      });
      page.on('response', (response) => {
        if (response.status() >= 400) addFailed(response.request(), String(response.status()));
      });
      page.on('requestfailed', (request) => {
        const cause = request.failure()?.errorText ?? '';
        if (!noteIfBlocked(request.url()) && cause !== 'net::ERR_ABORTED') addFailed(request, cause);
      });
      page.on('dialog', (dialog) => {
        add('dialog', `${dialog.type()} "${dialog.message()}" was accepted`);
        dialog.accept(dialog.defaultValue()).catch(() => undefined);
      });
    },
  };
}
