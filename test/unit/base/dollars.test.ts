import assert from 'node:assert/strict';
import { dollars } from '../../../src/base/text';

describe('An amount of money', () => {
  const amounts = [0, 0.0042, 0.007, 1, 12.346];

  it('shows a fraction of a cent in full', () => {
    assert.deepEqual(
      amounts.map((usd) => dollars(usd)),
      ['$0.00', '$0.0042', '$0.0070', '$1.00', '$12.35'],
    );
  });

  it('never looks free when it is rounded to cents', () => {
    assert.deepEqual(
      amounts.map((usd) => dollars(usd, { inCents: true })),
      ['$0.00', '<$0.01', '$0.01', '$1.00', '$12.35'],
    );
  });
});
