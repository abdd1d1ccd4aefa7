import stripAnsi from 'strip-ansi';
import { oneLine } from '../../base/text';

// Text from the model, Linear and files is data. It must not move the cursor, set the clipboard or reorder a line.
const CONTROL = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

const escapeOf = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export function plain(text: string): string {
  return stripAnsi(text).replace(CONTROL, '');
}

export function plainLine(text: string): string {
  return oneLine(plain(text));
}

/** For what the user is asked to approve, where nothing may be left out. It also keeps JSON valid and exact. */
export function spelledOut(text: string): string {
  return text.replace(CONTROL, escapeOf);
}

export function indent(text: string, prefix: string): string {
  return prefix + text.replaceAll('\n', `\n${prefix}`);
}
