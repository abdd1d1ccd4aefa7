import { imageBlock } from '../../agent/image';
import type { InputBlock } from '../../agent/model';
import { clipToBytes, plural, shorten } from '../../base/text';
import type { ToolScope } from '../../workspace/tools/toolbox';
import type { Browser, PageView } from '../chrome';
import type { PageEvent } from '../page-event';

// Pages and checks in words, for the model and the user. Text is redacted before it is cut, so no half secret is left.

type Redact = (text: string) => string;

const MAX_EVENTS_SHOWN = 15;

export function describePage({ url, title, outline }: PageView, bytes: number, redact: Redact): string {
  const whole = redact(outline) || '(The page is empty.)';
  const start = clipToBytes(whole, bytes);
  const rest = start.length < whole.length ? '\n[Cut. Use read, with text to get only the lines that hold it.]' : '';
  return `${shorten(redact(url), 500)} "${shorten(redact(title), 200)}"\n${start}${rest}`;
}

export function blockedOrigins(events: PageEvent[]): string[] {
  return [...new Set(events.filter(({ kind }) => kind === 'blocked').map(({ text }) => new URL(text).origin))];
}

export function describeEvents(events: PageEvent[], redact: Redact): string {
  const lines = events.map(({ kind, text }) => `${kind}: ${shorten(redact(text), 400)}`);
  const more = lines.length - MAX_EVENTS_SHOWN;
  return [...lines.slice(0, MAX_EVENTS_SHOWN), ...(more > 0 ? [`and ${plural(more, 'more event')}`] : [])].join('\n');
}

export const jpegBlock = (base64: string): InputBlock => imageBlock({ mediaType: 'image/jpeg', base64 });

/** What has happened on the page since the last call: `report` for the model, and `remark` for the user. */
export function takePageEvents(
  browser: Browser,
  { scope, canAsk }: { scope: ToolScope; canAsk: boolean },
): { report: string; remark: string | undefined } {
  const events = browser.takeEvents();
  const blocked = blockedOrigins(events);
  const errors = events.filter(({ kind }) => kind === 'console error' || kind === 'failed request').length;
  const advice =
    canAsk &&
    blocked.length > 0 &&
    `If the task needs ${blocked.slice(0, 5).join(' or ')}, ask with allow, or open it.`;
  const remarks = [
    errors > 0 && plural(errors, 'error'),
    blocked.length > 0 && `${plural(blocked.length, 'origin')} blocked`,
  ];
  return {
    report: [describeEvents(events, scope.secrets.redact), advice].filter(Boolean).join('\n'),
    remark: remarks.filter(Boolean).join(', ') || undefined,
  };
}
