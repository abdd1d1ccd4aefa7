import fc from 'fast-check';
import assert from 'node:assert/strict';
import { createOutput } from '../../../src/shell/commands/output';

const secret = 'QWERTYUIOPASDFGHJKLZ';
const view = { secrets: [{ name: 'TOKEN', value: secret }], bytes: 3000, isComplete: true };

function outputOf(...chunks: string[]) {
  const output = createOutput();
  for (const chunk of chunks) output.add(chunk);
  return output;
}

describe('a command’s output', () => {
  it('reads as a terminal would leave it', () => {
    const output = outputOf('\x1b[31mre', 'd\x1b[', '0m\r\n10%\r50%\r100%\n\x1b]0;title\x07\0end');
    assert.equal(output.show(view), 'red\n100%\nend');
  });

  it('drops the text inside a link’s or a picture’s escape sequence', () => {
    const output = outputOf('\x1b]8;;http://a.test/a b\x1b\\link\x1b]8;;\x07 \x1bPq#0;2\x1b\\end');
    assert.equal(output.show(view), 'link end');
  });

  it('keeps the start and the end within the cap, without splitting a character', () => {
    for (const count of [1000, 2_000_000]) {
      const text = outputOf('first', '🙂'.repeat(count), 'last').show(view);
      assert.match(text, /^first(🙂)+\n\[… output cut.*\]\n(🙂)+last$/u);
      assert.ok(Buffer.byteLength(text) <= view.bytes);
    }
  });

  it('redacts a secret that colour codes interrupt', () => {
    assert.equal(outputOf(`\x1b[1m${secret.slice(0, 5)}\x1b[m${secret.slice(5)}`).show(view), '[redacted:TOKEN]');
  });

  it('holds back the first half of a secret until the rest has come', () => {
    const output = outputOf(`token ${secret.slice(0, 8)}`);
    const running = { ...view, isComplete: false };
    assert.equal(output.show(running), 'token ');
    assert.equal(output.take(running), 'token ');
    output.add(`${secret.slice(8)}\n`);
    assert.equal(output.take(running), '[redacted:TOKEN]\n');
    assert.equal(output.take(running), '');
  });

  it('leaves no part of a secret at a cut, wherever it falls', () => {
    fc.assert(
      fc.property(fc.nat(20), fc.nat(20), fc.constantFrom(3000, 1_000_000), (before, after, bytes) => {
        const text = outputOf('.'.repeat(before), secret.repeat(15_000), '.'.repeat(after)).show({ ...view, bytes });
        assert.match(text, /redacted/);
        assert.doesNotMatch(text.replace(/[TOKEN]*\]|:[TOKEN]*/g, ''), /[A-Z]/);
      }),
      { seed: 5, numRuns: 30 },
    );
  });
});
