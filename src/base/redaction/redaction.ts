import { escapeRegExp } from '../regexp';
import { isEveryday, isWellKnown } from './words';

export interface SecretValue {
  name: string;
  value: string;
}

const PLACEHOLDER = /\[redacted:[\w.-]+\]/g;
// Code that only names the header has no line of base64 after it, which has far more capitals than any name or path.
const KEY_LINE = String.raw`(?<![A-Za-z\d+/])(?=[A-Za-z\d+/]{40})(?:[a-z\d+/]*[A-Z]){14}`;
const PRIVATE_KEY = new RegExp(
  `-----BEGIN [A-Z ]*PRIVATE KEY(?=[^]{0,300}?${KEY_LINE})[^]{0,20000}?(-----END |$)`,
  'g',
);
const KEY_PART = /(?<!\\)(?:[A-Za-z\d+/=]{40,}|[A-Za-z\d+/=]+(?=(?:\s|\\[rn])+-----END $))/g;
const SECRET_NAMES = 'password passwd pass pwd secret token apiKey api_key'
  .split(' ')
  .flatMap((name) => [name, name.toUpperCase(), name.charAt(0).toUpperCase() + name.slice(1)]);

/** Hiding a word everywhere would blank it all over the code, so it is hidden only where it stands as a password. */
function asPassword({ name, value }: SecretValue): string {
  const word = escapeRegExp(value);
  const label = `(?:${escapeRegExp(name)}|${SECRET_NAMES.join('|')})`;
  const assigned = String.raw`${label}[\\"'\]]{0,3}[ \t]{0,8}(?:=>|[:=])[ \t]{0,8}[\\"'\`]{0,2}`;
  const spoken = String.raw`${label}[ \t](?:is )?["']?`;
  // The word comes first, since looking behind from every place in a text is slow.
  return String.raw`${word}(?:(?<=(?:${assigned}|${spoken})${word})(?!\w)|(?<=:${word})(?=@))`;
}

/** Replaces each value with a placeholder that names its variable, so that the model can still reason about it. */
export function createRedactor(secrets: readonly SecretValue[]): (text: string) => string {
  const names = new Map(secrets.map(({ name, value }) => [value, name.replace(/[^\w.-]/g, '_')]));
  // Longest first, so that a secret that contains another goes whole. Placeholders match too, and stay as they are.
  const sources = secrets
    .filter(({ value }) => !isWellKnown(value))
    .sort((a, b) => b.value.length - a.value.length)
    .map((secret) => (isEveryday(secret.value) ? asPassword(secret) : escapeRegExp(secret.value)));
  const pattern = new RegExp([PLACEHOLDER.source, ...sources].join('|'), 'g');
  const hide = (found: string): string => (names.has(found) ? `[redacted:${String(names.get(found))}]` : found);
  return (text) => hidePrivateKeys(text).replace(pattern, hide);
}

/** A private key is one in whatever file it stands. Its lines stay lines, so that their numbers hold. */
function hidePrivateKeys(text: string): string {
  return text.replace(PRIVATE_KEY, (block) => block.replace(KEY_PART, '[redacted:private_key]'));
}

export function countPlaceholders(text: string): number {
  return text.match(PLACEHOLDER)?.length ?? 0;
}
