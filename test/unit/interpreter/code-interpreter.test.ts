import assert from 'node:assert/strict';
import { join } from 'node:path';
import { codeInterpreterTool } from '../../../src/interpreter/code-interpreter';
import { createInterpreter } from '../../../src/interpreter/interpreter';
import { repositoryRoot } from '../../support/paths';

const workerFile = join(repositoryRoot, 'dist', 'interpreter-worker.js');
const tool = codeInterpreterTool(createInterpreter(workerFile));
// For code that ends by itself, however busy the machine is.
const patient = codeInterpreterTool(createInterpreter(workerFile, 120_000));

async function run(code, { signal = new AbortController().signal, using = patient } = {}) {
  const call = await using.prepare({ code }, signal, () => {});
  assert.equal(call.approval, undefined);
  const { content, isError } = await call.run();
  return { text: content as string, isError };
}

describe('code_interpreter', () => {
  const values = {
    '(123 * 45) + 678': '6213',
    'const rows = [{ n: 1 }, { n: "é" }]; rows': '[{"n":1},{"n":"é"}]',
    '"a\\nb"': 'a\nb',
    '""': '""',
    '[2n ** 64n, NaN, 1 / 0, undefined, null]': '[18446744073709551616n,NaN,Infinity,undefined,null]',
    '[new Map([["a", new Set([1])]]), new Date(0)]': '[Map [["a",Set [1]]],"1970-01-01T00:00:00.000Z"]',
    'const a = {}; a.self = a; a': '{"self":[Circular]}',
    'await Promise.resolve(2) + 1': '3',
    '(async () => 4)()': '4',
    'const n = 5; return n // done': '5',
    'const depth = (n) => (n ? 1 + depth(n - 1) : 0); depth(2000)': '2000',
    'console.log("sum", { n: 1 }); console.error(2); 3': 'Console:\nsum {"n":1}\n2\n\nValue: 3',
  };
  for (const [code, text] of Object.entries(values)) {
    it(`gives the value of ${code}`, async () => assert.deepEqual(await run(code), { text, isError: false }));
  }

  const errors = {
    'console.log(1);\nmissing()': /^Console:\n1\n\nFailed: ReferenceError: .*missing.* \(line 2\)$/,
    '1;\n\n2 +* 3': /^SyntaxError.*\(line 3\)$/,
    'Promise.reject(new RangeError("no"))': /^RangeError: no/,
    'throw "plain"': /^plain$/,
    'await new Promise(() => {})': /nothing will settle/,
    'const f = () => f(); f()': /stack/i,
    'const all = []; for (;;) all.push(new Uint8Array(1e7))': /^Out of memory/,
    'const all = []; for (;;) all.push({ text: "x".repeat(1000) })': /^Out of memory/,
    'await import("node:fs")': /could not load module/,
  };
  for (const [code, pattern] of Object.entries(errors)) {
    it(`reports the error in ${JSON.stringify(code)}`, async () => {
      const { text, isError } = await run(code);
      assert.match(text, pattern);
      assert.equal(isError, true);
    });
  }

  it('stops endless work, keeps what it printed, and leaves the caller free meanwhile', async () => {
    const endless = Promise.all(
      ['console.log("began"); for (;;);', '/(a+)+$/.test("a".repeat(99) + "!")'].map((code) =>
        run(code, { using: tool }),
      ),
    );
    assert.equal(await Promise.race([endless, new Promise((resolve) => setImmediate(resolve, 'free'))]), 'free');
    const [loop, pattern] = await endless;
    assert.match(loop.text, /began\n\nFailed: Stopped after 4 s/);
    assert.match(pattern.text, /^Stopped after 4 s/);
    assert.deepEqual([loop.isError, pattern.isError], [true, true]);
  });

  it('ends when the user stops it', async () => {
    const stop = new AbortController();
    const running = run('for (;;);', { signal: stop.signal });
    setImmediate(() => stop.abort());
    await assert.rejects(running, { name: 'AbortError' });
  });

  it('has no files, network or process, and keeps nothing between calls', async () => {
    await run('globalThis.kept = 1');
    const names = ['require', 'process', 'fetch', 'std', 'os', 'WebAssembly', 'kept'];
    const found = `${JSON.stringify(names)}.filter((name) => name in console.log.constructor('return this')())`;
    assert.equal((await run(found)).text, '[]');
  });

  it('cuts a flood of output and still gives the value', async () => {
    const { text } = await run('for (let i = 0; i < 20000; i++) console.log("line", i); "y".repeat(5e6)');
    assert.match(text, /^Console:\nline 0\n.*is cut\.\]\n\nValue: y+ \[cut from 5000000 characters\]$/s);
    assert.ok(text.length < 50_000);
  });

  it('has a definition of at most 350 bytes', () => assert.ok(JSON.stringify(tool.definition).length <= 350));
});
