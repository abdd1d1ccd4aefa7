import assert from 'node:assert/strict';
import { closeEarly, cutSocket, httpError, refusal, streamError, toolUse } from '../../stand-ins/anthropic';
import { useChats } from '../chat/fixture';

const now = { 'retry-after-ms': '1' };

describe('When Anthropic fails', () => {
  const chats = useChats();

  const passing = {
    'an overload': httpError(529, { headers: now }),
    'a rate limit': httpError(429, { headers: now }),
    'an error in mid-stream': ['Lost words', streamError()],
    'a cut connection': ['Lost words', cutSocket()],
    'a stream that ends early': ['Lost words', closeEarly()],
    'a malformed call': toolUse('read_file', {}, { json: '{"file_path": oops}' }),
  };
  for (const [name, fault] of Object.entries(passing)) {
    it(`${name} is retried after a visible wait, and leaves no trace in the history`, async () => {
      const { say, progress, transcript } = await chats.start();
      chats.anthropic.script(fault, 'Here it is.');
      assert.equal((await say('Go')).reason, 'answered');
      assert.equal(progress.filter(({ type, at }) => type === 'retrying' && at > 0).length, 1);
      assert.deepEqual(chats.anthropic.requests[1], chats.anthropic.requests[0]);
      assert.deepEqual(
        transcript.items.filter(({ kind }) => kind === 'text').map(({ text }) => text),
        ['Here it is.'],
      );
    });
  }

  const lasting = {
    spend_limit: httpError(429, { errorCode: 'enforced_spend_limit_reached', headers: now }),
    rate_limited: httpError(429, { headers: { 'retry-after': '3600' } }),
    unauthorized: httpError(401),
    not_found: httpError(404),
    refused: httpError(403),
  };
  for (const [kind, fault] of Object.entries(lasting)) {
    it(`a lasting fault (${kind}) is not retried, and loses neither the message nor staged edits`, async () => {
      const { say, chat, area } = await chats.start();
      chats.anthropic.script(toolUse('write_file', { file_path: 'new.txt', content: 'x' }), fault, 'Back.');
      assert.equal((await say('My request')).failure.kind, kind);
      assert.equal(chats.anthropic.requests.length, 2);
      assert.equal((await chat.run()).reason, 'answered');
      assert.match(JSON.stringify(chats.anthropic.requests[2].messages), /My request/);
      assert.equal(area.changes().length, 1);
    });
  }

  it('a call that broke off is counted by what had arrived of it', async () => {
    const { say, transcript } = await chats.start();
    chats.anthropic.script(
      [toolUse('write_file', { file_path: 'a', content: 'x'.repeat(30_000) }), streamError()],
      'Short.',
    );
    await say('Go');
    assert.ok(transcript.spend.output >= 10_000);
  });

  it('a refused message or a rejected image is left out once the user has moved on', async () => {
    const { say, chat } = await chats.start();
    chats.anthropic.script(refusal(), httpError(403), 'Fine.');
    await say('First wording');
    const data = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
    await chat.post('Second', [
      { label: 'a.png', content: [{ type: 'image', source: { type: 'base64', media_type: 'image/png', data } }] },
    ]);
    await chat.run();
    await say('Third');
    const sent = chats.anthropic.requests.map(({ messages }) =>
      messages[0].content
        .map((it) => it.text ?? it.type)
        .filter((it) => !it.startsWith('<surroundings'))
        .join(),
    );
    assert.deepEqual(sent, ['First wording', 'image,Second', 'Second,Third']);
  });

  it('blank text in a reply is not sent back', async () => {
    const { say } = await chats.start();
    chats.anthropic.script(['\n\n', toolUse('list_files')], 'Done.');
    assert.equal((await say('Go')).reason, 'answered');
  });

  it('retries end after three, with the cause', async () => {
    const { say } = await chats.start();
    chats.anthropic.respondWith(() => httpError(500, { headers: now }));
    assert.match((await say('Go')).failure.message, /^Anthropic had a problem/);
    assert.equal(chats.anthropic.requests.length, 4);
  });

  it('no network says so, and Stop ends the wait', async () => {
    const session = await chats.start(
      {},
      { onProgress: ({ type }) => type === 'retrying' && void session.chat.stop() },
    );
    chats.anthropic.goOffline();
    assert.equal((await session.say('Go')).reason, 'stopped');
    assert.match(session.progress.at(-1).failure.message, /Check your network/);
  });

  it('custom headers in the environment cannot replace the user’s key', async () => {
    process.env.ANTHROPIC_CUSTOM_HEADERS = 'authorization: Bearer another';
    try {
      chats.anthropic.script('Hi.');
      assert.equal((await (await chats.start()).say('Go')).reason, 'answered');
    } finally {
      delete process.env.ANTHROPIC_CUSTOM_HEADERS;
    }
  });
});
