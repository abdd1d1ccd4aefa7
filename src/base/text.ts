const encoder = new TextEncoder();

export function byteLength(text: string): number {
  return /[\u0080-\uffff]/.test(text) ? encoder.encode(text).length : text.length;
}

/** The longest start of the text that fits in `bytes` of UTF-8, never splitting a character. */
export function clipToBytes(text: string, bytes: number): string {
  if (text.length * 3 <= bytes) return text;
  return text.slice(0, encoder.encodeInto(text, new Uint8Array(bytes)).read);
}

/** Shortens for display, marking the cut. */
export function shorten(text: string, bytes: number): string {
  const start = clipToBytes(text, bytes);
  return start.length === text.length ? text : `${start}…`;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? noun : nouns}`;
}
