/**
 * Runs inside QuickJS before the model's code. Given a function that writes a line, it sets up `console` and returns
 * the function that turns a value into text. Plain data comes out as JSON, and what JSON would lose is spelled out.
 */
export const PRELUDE = `(write) => {
  function show(value, parents = []) {
    if (typeof value === 'string') return parents.length ? JSON.stringify(value) : value;
    if (typeof value === 'bigint') return value + 'n';
    if (typeof value === 'function') return '[Function ' + value.name + ']';
    if (typeof value !== 'object' || value === null) return String(value);
    if (value instanceof Error || value instanceof RegExp) return String(value);
    if (value instanceof Date) return show(value.toJSON() ?? 'Invalid Date', parents);
    if (value instanceof Promise) return '[Promise]';
    if (parents.includes(value)) return '[Circular]';
    const inner = (item) => show(item, [...parents, value]);
    if (Symbol.iterator in value) {
      const kind = Array.isArray(value) ? '' : (value[Symbol.toStringTag] ?? 'Iterator') + ' ';
      return kind + '[' + Array.from(value, inner).join(',') + ']';
    }
    return '{' + Object.entries(value).map(([key, item]) => JSON.stringify(key) + ':' + inner(item)).join(',') + '}';
  }
  const log = (...values) => write(values.map((value) => show(value)).join(' '));
  globalThis.console = { log, info: log, warn: log, error: log, debug: log, dir: log, table: log };
  return (value) => show(value);
}`;
