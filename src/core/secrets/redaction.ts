import { escapeRegExp } from '../regexp';

export interface SecretValue {
  name: string;
  value: string;
}

const PLACEHOLDER = /\[redacted:[\w.-]+\]/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[^]{0,20000}?(-----END |$)/g;

/** Replaces each value with a placeholder that names its variable, so that the model can still reason about it. */
export function createRedactor(secrets: readonly SecretValue[]): (text: string) => string {
  const names = new Map(secrets.map(({ name, value }) => [value, name.replace(/[^\w.-]/g, '_')]));
  // Longest first, so that a secret that contains another goes whole. Placeholders match too, and stay as they are.
  const values = [...names.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp([PLACEHOLDER.source, ...values.map(escapeRegExp)].join('|'), 'g');
  const hide = (found: string): string => (names.has(found) ? `[redacted:${String(names.get(found))}]` : found);
  return (text) => hidePrivateKeys(text).replace(pattern, hide);
}

/** A private key is one in whatever file it stands. Its lines stay lines, so that their numbers hold. */
function hidePrivateKeys(text: string): string {
  return text.replace(PRIVATE_KEY, (block) => block.replace(/(?<!\\)[A-Za-z\d+/=]{40,}/g, '[redacted:private_key]'));
}

export function countPlaceholders(text: string): number {
  return text.match(PLACEHOLDER)?.length ?? 0;
}
