import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { describeFailure } from '../../../../src/base/failure';
import { createRateLimit, type RateLimit } from '../../../../src/linear/client/rate-limit';

const HOUR = 3_600_000;

const quota = (name: string, limit: number, remaining: number, more = {}) =>
  new Headers({
    [`x-ratelimit-${name}-limit`]: String(limit),
    [`x-ratelimit-${name}-remaining`]: String(remaining),
    [`x-ratelimit-${name}-reset`]: String(Date.now() + HOUR),
    ...more,
  });
const waitOf = (limit: RateLimit, operation = 'issues') =>
  Math.max(0, describeFailure(limit.failure(operation)).retryAt! - Date.now());

describe('Linear’s rate limit, with a reset an hour away', () => {
  beforeEach(() => mock.timers.enable({ apis: ['Date'], now: HOUR }));
  afterEach(() => mock.timers.reset());

  function waitAfter(headers: Headers, wasLimited = true) {
    const limit = createRateLimit();
    limit.note('issues', headers, wasLimited);
    return [waitOf(limit), waitOf(limit, 'teams')];
  }

  it('holds requests back for as long as the next one takes to refill', () => {
    assert.deepEqual(waitAfter(quota('requests', 2500, 0), false), [1440, 1440]);
    assert.deepEqual(waitAfter(quota('complexity', 3e6, 100, { 'x-complexity': '5100' })), [6000, 6000]);
    assert.deepEqual(waitAfter(quota('endpoint-requests', 30, 0)), [50_000, 0]);
    assert.deepEqual(waitAfter(quota('requests', 2500, 0, { 'retry-after': '3600' })), [50_000, 50_000]);
  });

  it('waits longer while something else drains the quota, but under a minute, and starts afresh after a success', () => {
    const limit = createRateLimit();
    const waits = [...Array(8).fill(true), false].map((wasLimited) => {
      limit.note('issues', quota('requests', 3600, 0), wasLimited);
      const wait = waitOf(limit);
      mock.timers.tick(wait);
      return wait / 1000;
    });
    assert.deepEqual(waits, [1, 2, 4, 8, 16, 32, 50, 50, 1]);
  });
});
