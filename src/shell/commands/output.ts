import stripAnsi from 'strip-ansi';
import { createRedactor, type SecretValue } from '../../base/redaction/redaction';
import { byteLength, clipToBytes } from '../../base/text';

/** How many characters are kept of each end of a command's output. */
const KEPT = 64_000;
const CUT_MARK = '\n[… output cut here; its start and its end are shown …]\n';

interface View {
  secrets: readonly SecretValue[];
  bytes: number;
  /** While more may come, text that could be the start of a secret is held back. */
  isComplete: boolean;
}

/** The start and the end of a stream of any size. Text leaves it only redacted. */
interface Output {
  add(text: string): void;
  show(view: View): string;
  /** Shows what has been added since the last `take`. */
  take(view: View): string;
}

export function createOutput(): Output {
  let start = '';
  // Undefined until something has been dropped from the middle.
  let end: string | undefined;

  function render({ secrets, bytes, isComplete }: View): { text: string; held: string } {
    const redact = createRedactor(secrets);
    const values = secrets.map(({ value }) => value);
    const last = redact(plain(end ?? start));
    const whole = last.length - (isComplete ? 0 : Math.max(0, ...values.map((value) => overlap(last, value))));
    const held = last.slice(whole);
    const shown = last.slice(0, whole);
    if (end === undefined) return { text: byteLength(shown) <= bytes ? shown : joinEnds(shown, shown, bytes), held };

    // The middle was dropped before it was known what to redact, so either edge may hold a part of a secret.
    const first = redact(plain(start));
    const before = first.slice(0, first.length - Math.max(0, ...values.map((value) => overlap(first, value))));
    const after = shown.slice(Math.max(0, ...values.map((value) => overlap(value, shown))));
    return { text: joinEnds(before, after, bytes), held };
  }

  return {
    add(text) {
      if (end !== undefined) end += text;
      else if ((start += text).length > 2 * KEPT) [start, end] = [start.slice(0, KEPT), start.slice(KEPT)];
      if (end !== undefined && end.length > 2 * KEPT) end = end.slice(-KEPT);
    },
    show: (view) => render(view).text,
    take(view) {
      const { text, held } = render(view);
      [start, end] = [held, undefined];
      return text;
    },
  };
}

/** As a terminal would leave it: no colours, and only the last state of a line that was drawn over. */
export function plain(text: string): string {
  return stripAnsi(text)
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n')
    .replace(/[^\P{Cc}\n\t]/gu, '');
}

/** The length of the longest text that ends `left` and starts `right`. */
function overlap(left: string, right: string): number {
  for (let length = Math.min(left.length, right.length); length > 0; length--) {
    if (left.endsWith(right.slice(0, length))) return length;
  }
  return 0;
}

/** The end gets the larger share, since that is where failures and summaries are. */
function joinEnds(start: string, end: string, bytes: number): string {
  const room = bytes - byteLength(CUT_MARK);
  const head = clipToBytes(start, Math.floor(room / 3));
  const reversed = (text: string): string => Array.from(text).reverse().join('');
  const tail = reversed(clipToBytes(reversed(end.slice(-room)), room - byteLength(head)));
  return (head + CUT_MARK + tail).toWellFormed();
}
