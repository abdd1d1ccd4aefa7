import assert from 'node:assert/strict';
import { type AnthropicStandIn, startAnthropic } from '../../stand-ins/anthropic';
import { useLinear } from '../linear/client/setup';

/** Both stand-ins for the enclosing suite. No test may send a request that the real API would refuse. */
export function useStandIns() {
  const t = Object.assign(useLinear(), { anthropic: undefined as unknown as AnthropicStandIn });
  before(async () => (t.anthropic = await startAnthropic()));
  beforeEach(() => t.anthropic.reset());
  afterEach(() => assert.deepEqual(t.anthropic.rejections, []));
  after(() => t.anthropic.close());
  return t;
}
