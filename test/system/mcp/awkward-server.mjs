// An MCP server over stdio that misbehaves on request. Its argument picks a fault at start-up.
import { createInterface } from 'node:readline';

const mode = process.argv[2];
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const text = (text) => ({ content: [{ type: 'text', text }] });
const tool = (name, more) => ({ name, inputSchema: { type: 'object' }, ...more });
const cancelled = [];

const behaviours = {
  pid: () => text(String(process.pid)),
  hang: () => undefined,
  cancelled: () => text(String(cancelled.length)),
  crash: () =>
    process.stderr.write(`Lost the database with ${process.env.DB_TOKEN}`, () => process.exit(1)) && undefined,
  fail: () => ({ ...text('No such record'), isError: true }),
  long: () => text('x'.repeat(5_000_000)),
  huge: () => text('x'.repeat(11_000_000)),
  pictures: () => ({ content: Array(50).fill({ type: 'image', mimeType: 'image/png', data: btoa('not a picture') }) }),
  noisy() {
    process.stdout.write('A line that is not JSON\n');
    process.stderr.write('log\n'.repeat(500_000));
    return text('Still here');
  },
  flood() {
    const note = { method: 'notifications/message', params: { level: 'info', data: 'chatter' } };
    setInterval(() => Array.from({ length: 1000 }, () => send(note)), 1);
  },
  change() {
    tools = [tool('newcomer'), tool('pid')];
    send({ method: 'notifications/tools/list_changed' });
    return text('Changed');
  },
};
let tools = Object.keys(behaviours).map((name) => tool(name));

if (mode === 'odd') {
  tools = [
    ...['files/read', 'files.read', 'x'.repeat(100), `${'x'.repeat(100)}y`].map((name) => tool(name)),
    tool('either', {
      inputSchema: { type: 'object', anyOf: [{ required: ['a'] }] },
      description: 'word '.repeat(9999),
    }),
    tool('spaced', { inputSchema: { type: 'object', properties: { 'a b': {} } } }),
    ...Array.from({ length: 500 }, (_, index) => tool(`filler${index}`, { description: 'word '.repeat(100) })),
  ];
}
if (mode === 'malformed') {
  tools = [
    tool('pid'),
    null,
    tool('text', { inputSchema: { type: 'string' } }),
    { name: 'bare', description: null, annotations: 'none' },
    tool('old', { inputSchema: { properties: { a: { type: 'any', required: true } } }, outputSchema: 7 }),
  ];
}
if (mode === 'dead') process.stderr.write('DB_URL is not set', () => process.exit(1));

const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'awkward', version: '1' },
  }),
  'tools/list': ({ cursor }) => (cursor ? { tools: tools.slice(2) } : { tools: tools.slice(0, 2), nextCursor: 'rest' }),
  'tools/call': ({ name }) => (behaviours[name] ?? (() => text(`This is ${name}`)))(),
  'notifications/cancelled': ({ requestId }) => void cancelled.push(requestId),
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params = {} } = JSON.parse(line);
  const result = mode === 'mute' || mode === 'dead' ? undefined : answers[method]?.(params);
  if (result) send({ id, result });
}
if (mode === 'stubborn') {
  process.on('SIGTERM', () => {});
  setInterval(() => {}, 1000);
} else process.exit();
