import assert from 'node:assert/strict';
import { createLinearTracker, type LinearOptions } from '../../../../src/linear/client/tracker';
import { type LinearStandIn, startLinear } from '../../../stand-ins/linear';

/** One stand-in for the enclosing suite, emptied before each test. */
export function useLinear() {
  const context = {
    linear: undefined as unknown as LinearStandIn,
    get workspace() {
      return context.linear.workspace;
    },
    connect: (options: Partial<LinearOptions> = {}) =>
      createLinearTracker({
        credential: { kind: 'apiKey', token: context.linear.apiKey },
        url: context.linear.url,
        redact: async (text) => text,
        ...options,
      }),
    sent: (field: string) => context.linear.requests.filter((request) => request.field === field),
  };
  before(async () => (context.linear = await startLinear()));
  beforeEach(() => context.linear.reset());
  after(() => context.linear.close());
  return context;
}

export async function assertFails(promise: Promise<unknown>, kind: string, message = /./) {
  await assert.rejects(promise, (error: Error & { info?: { kind: string } }) => {
    assert.equal(error.info?.kind, kind, error.message);
    assert.match(error.message, message);
    return true;
  });
}

export const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, i) => make(i));

export async function until(condition: () => unknown) {
  const deadline = Date.now() + 20_000;
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, `Never happened: ${condition}`);
    await new Promise(setImmediate);
  }
}
