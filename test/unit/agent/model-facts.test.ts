import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { createAnthropicModel } from '../../../src/agent/anthropic/model';
import { createStore } from '../../../src/base/storage/store';
import { startAnthropic } from '../../stand-ins/anthropic';
import { tempFolder } from '../../support/temp';

describe('What the Models API said', () => {
  afterEach(() => mock.restoreAll());

  it('is kept for a day, for that address only', async () => {
    const store = createStore(tempFolder());
    const servers = await Promise.all([50_000, 60_000].map((contextWindow) => startAnthropic({ contextWindow })));
    const [first, second] = servers;
    const windowAt = ({ apiKey: key, url }) =>
      createAnthropicModel({ key, url }, 'claude-sonnet-5-6', {}, store).contextWindow(new AbortController().signal);
    try {
      assert.equal(await windowAt(first), 50_000);
      assert.equal(await windowAt(second), 60_000);
      second.goOffline();
      assert.equal(await windowAt(second), 60_000);

      const tomorrow = Date.now() + 24 * 3_600_000;
      mock.method(Date, 'now', () => tomorrow);
      assert.equal(await windowAt(second), 200_000, 'It asks again, and assumes a window as there is no answer');
    } finally {
      await Promise.all(servers.map((server) => server.close()));
    }
  });
});
