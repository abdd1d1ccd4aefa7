export interface SecretValue {
  name: string;
  value: string;
}

const PLACEHOLDER = /\[redacted:[\w.-]+\]/g;

/** Replaces each value with a placeholder that names its variable, so that the model can still reason about it. */
export function createRedactor(secrets: readonly SecretValue[]): (text: string) => string {
  if (secrets.length === 0) return (text) => text;
  const names = new Map(secrets.map(({ name, value }) => [value, name.replace(/[^\w.-]/g, '_')]));
  // Longest first, so that a secret that contains another goes whole. Placeholders match too, and stay as they are.
  const values = [...names.keys()].sort((a, b) => b.length - a.length);
  const escaped = values.map((value) => value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const pattern = new RegExp([PLACEHOLDER.source, ...escaped].join('|'), 'g');
  return (text) =>
    text.replace(pattern, (found) => (names.has(found) ? `[redacted:${String(names.get(found))}]` : found));
}

export function countPlaceholders(text: string): number {
  return text.match(PLACEHOLDER)?.length ?? 0;
}
