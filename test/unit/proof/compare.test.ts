import assert from 'node:assert/strict';
import fc from 'fast-check';
import { compare } from '../../../src/proof/compare';

const pass = { outcome: 'passed', message: 'Exit code 0.' } as const;
const opaque = { outcome: 'failed', message: 'Exit code 1.' } as const;
const red = (failed: string, passed = '', isComplete = true) => ({
  ...opaque,
  results: { failed: [...failed], passed: [...passed], isComplete },
});

describe('Comparing a check with its base', () => {
  const cases = [
    ['a test that was red before', [red('a', 'b')], [red('a', 'b')], 'passed', /Already failing without the change: a/],
    ['a new failure beside an old one', [red('ab'), red('ab')], [red('a', 'b')], 'failed', /^1 test fails: b\.$/],
    ['a second failure of one name', [red('aa'), red('aa')], [red('a', 'a')], 'failed', /1 test fails: a/],
    ['a test that passes when run again', [red('a'), pass], [pass], 'passed', /Flaky.*: a\./],
    ['two flaky tests in turn', [red('a', 'b'), red('b', 'a')], [pass], 'passed', /Flaky.*: a; b\./],
    ['a failure with no report, on a green base', [opaque, opaque], [pass], 'failed', /Exit code 1/],
    ['a failure with no report, on a red base', [opaque, opaque], [opaque], 'not_run', /cannot be compared/],
    ['the same failure in a suite that stops there', [red('a', '', false)], [red('a', '', false)], 'not_run', /cannot/],
    ['a failure that the base never got to', [red('ab'), red('ab')], [red('a', '', false)], 'not_run', /cannot/],
    ['a failure that half a base run passed', [red('ab'), red('ab')], [red('a', 'b', false)], 'failed', /: b\./],
    ['a crash before a test that had failed', [red('a', '', false), red('', '', false)], [pass], 'failed', /Exit/],
  ] as const;

  for (const [name, runs, onBase, outcome, message] of cases) {
    it(`judges ${name}`, () => {
      const verdict = compare([...runs], [...onBase]);
      assert.equal(verdict.outcome, outcome);
      assert.match(verdict.message, message);
    });
  }

  it('never passes a test that fails every time, and not on the base', () => {
    const names = fc.subarray([...'abcd']).map((it) => it.join(''));
    const run = (also: string) => fc.tuple(names, names, fc.boolean()).map(([f, p, whole]) => red(f + also, p, whole));
    const base = fc.oneof(fc.constant(pass), fc.constant(opaque), run(''));
    fc.assert(
      fc.property(fc.array(run('z'), { minLength: 1, maxLength: 3 }), base, (runs, onBase) => {
        assert.notEqual(compare(runs, [onBase]).outcome, 'passed');
      }),
      { seed: 15 },
    );
  });
});
