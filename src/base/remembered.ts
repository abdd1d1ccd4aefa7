/** Computes once for each object, which must not change afterwards. */
export function remembered<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => known.get(key) ?? (known.set(key, compute(key)).get(key) as Value);
}

/** Gives a function that says whether a topic's text differs from the last that it was given. */
export function changeTracker(): (topic: string, text: string) => boolean {
  const last = new Map<string, string>();
  return (topic, text) => last.get(topic) !== text && Boolean(last.set(topic, text));
}
