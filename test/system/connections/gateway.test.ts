import assert from 'node:assert/strict';
import { anthropicHeaders, keyIn, secretsInHeaders } from '../../../src/base/connections/gateway';
import { redactorFor, withNetwork } from '../../../src/mcp/config';

const variables = (env: Record<string, string>) => (name: string) => env[name];

describe('A gateway’s credentials', () => {
  it('go to the gateway, and Anthropic’s key to Anthropic, where there are both', () => {
    const both = variables({ ANTHROPIC_API_KEY: 'key', ANTHROPIC_AUTH_TOKEN: 'Bearer token' });
    const chosen = [undefined, 'https://api.anthropic.com/', 'https://ai.example.com'].map(
      (url) => keyIn(both, 'anthropic', url).key,
    );
    assert.deepEqual(chosen, ['key', 'key', 'token']);
    assert.equal(keyIn(variables({ ANTHROPIC_AUTH_TOKEN: 'token' }), 'anthropic', undefined).key, 'token');
    assert.equal(keyIn(both, 'linear', 'https://ai.example.com').key, '');
  });

  it('are redacted, unlike the plain values among the headers', () => {
    const secret = ['Authorization: Bearer sunflower', 'Cookie: sid=abc123', 'X-Id: 9f3Kq7Zp2Lx8'];
    const plain = ['X-Team: platform', 'X-Auth-Mode: sso', 'anthropic-beta: context-1m-2025-08-07', 'X-Retries: 3'];
    assert.deepEqual(secretsInHeaders([...secret, ...plain].join('\n')), ['sunflower', 'sid=abc123', '9f3Kq7Zp2Lx8']);
  });

  it('are not quoted when a line is no header', () => {
    for (const line of ['sunflower', 'X-Key: sunflower’', 'X Key: sunflower']) {
      assert.throws(
        () => anthropicHeaders(variables({ ANTHROPIC_CUSTOM_HEADERS: `A: b\n${line}` })),
        ({ message }) => /^Line 2 of ANTHROPIC_CUSTOM_HEADERS/.test(message) && !message.includes('sunflower'),
      );
    }
  });

  it('come from the editor’s storage before the environment', () => {
    const env = variables({ ANTHROPIC_CUSTOM_HEADERS: 'X-A: old\r\nX-B: https://b:1\nAnthropic-Workspace-Id: old' });
    assert.deepEqual(anthropicHeaders(env, ' new ', 'x-a: new'), {
      'x-a': 'new',
      'x-b': 'https://b:1',
      'anthropic-workspace-id': 'new',
    });
  });
});

describe('An MCP program behind a proxy', () => {
  const proxy = 'http://ann:9f3Kq7Zp2Lx8@proxy.invalid';
  const network = { HTTPS_PROXY: proxy, https_proxy: proxy };

  it('keeps a proxy of its own', () => {
    const { env } = withNetwork({ command: 'x', args: [], env: { HTTPS_PROXY: 'http://own.invalid' } }, network);
    assert.deepEqual(env, { HTTPS_PROXY: 'http://own.invalid', NODE_USE_ENV_PROXY: '1' });
  });

  it('cannot repeat the proxy’s password', () => {
    assert.doesNotMatch(redactorFor(withNetwork({ command: 'x', args: [], env: {} }, network))(proxy), /9f3Kq7/);
  });
});
