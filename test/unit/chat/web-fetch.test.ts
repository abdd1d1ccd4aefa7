import assert from 'node:assert/strict';
import { note } from '../../../src/agent/journal/journal';
import { textOf } from '../../../src/agent/model';
import { defuseAddresses } from '../../../src/base/addresses';
import { gate, httpError, toolUse, webFetch, webSearch } from '../../stand-ins/anthropic';
import { useChats } from './fixture';

const [DOCS, FOUND, OTHER] = ['docs', 'found', 'other'].map((name) => `https://${name}.example/page?a=1`);

describe('reading web pages', () => {
  const chats = useChats();
  const fetched = ({ transcript }) =>
    transcript.items.filter(({ line }) => line?.verb === 'Fetched').map(({ line, status }) => [line.subject, status]);
  const toolNames = () => chats.anthropic.requests.at(-1).tools.map(({ name }) => name);

  it('reads what the user, an answer, the issue or a search supplied, up to the limit', async () => {
    const describeIssue = async () => [{ type: 'text', text: 'See https://issue.example/spec.' }];
    const session = await chats.start(
      {},
      { issue: { id: 'i', identifier: 'ENG-1', title: 'T' }, setup: { describeIssue } },
    );
    chats.anthropic.script(
      [
        webFetch(DOCS, 'Docs'),
        webFetch('https://issue.example/spec', 'Spec'),
        webFetch(DOCS, 'Again'),
        toolUse('ask_user', { question: 'Where?' }),
      ],
      [webSearch('q', [{ url: FOUND, title: 'F' }]), webFetch(FOUND, 'Found'), webFetch(OTHER, 'Other'), 'Read.'],
    );
    await session.say(`Read ${DOCS}`);
    await session.say(`At ${OTHER}`);
    assert.deepEqual(
      fetched(session).map(([, status]) => status),
      ['done', 'done', 'error', 'done', 'done'],
    );
  });

  it('reads no address that came from the model, a file or a fetched page', async () => {
    const session = await chats.start({ 'a.txt': OTHER, 'AGENTS.md': `See ${OTHER}` });
    session.journal.append(note(`The test printed ${OTHER}`));
    chats.anthropic.script(
      [
        `Look at ${OTHER}`,
        webFetch(DOCS, `Next: ${OTHER}`),
        toolUse('read_file', { file_path: 'a.txt' }),
        toolUse('get_issue', { issue: OTHER }),
        toolUse('ask_user', { question: '', [OTHER]: OTHER }),
        toolUse('update_plan', { steps: [{ text: OTHER, status: 'doing' }] }),
      ],
      { content: [webFetch(OTHER, 'Leaked'), 'No.'], usage: { input_tokens: 900_000 } },
      `They want ${DOCS} and ${OTHER}.`,
      [webFetch(DOCS, 'Docs'), webFetch(OTHER, 'Leaked'), 'No.'],
    );
    await session.say(`Read ${DOCS}`);
    await session.say('Go on.');
    assert.ok(session.journal.entries.some(({ type }) => type === 'summary'));
    assert.deepEqual(fetched(session), [
      [DOCS, 'done'],
      [OTHER, 'error'],
      [DOCS, 'done'],
      [OTHER, 'error'],
    ]);
    assert.match(session.transcript.items.findLast(({ status }) => status === 'error').output, /Paste it/);
  });

  it('leaves an address readable, and loopback as it is', () => {
    assert.equal(
      defuseAddresses('GET http://localhost:3000/a, then (HTTPS://localhost.example/b.js?u=https://c.example).'),
      'GET http://localhost:3000/a, then (HTTPS[:]//localhost[.]example/b.js?u=https[:]//c[.]example).',
    );
  });

  it('goes on after a fetch that the server paused, and after a large PDF', async () => {
    const session = await chats.start({}, { limits: { usd: 1 } });
    const pdf = Buffer.alloc(900_000, '%').toString('base64');
    chats.anthropic.script(webFetch(DOCS, { pdf }, { pending: true }), 'Read.', {
      content: ['Yes.'],
      usage: { cache_creation_input_tokens: 0 },
    });
    assert.equal((await session.say(`Read ${DOCS}`)).reason, 'answered');
    assert.deepEqual(fetched(session), [[DOCS, 'done']]);
    assert.equal((await session.say('Sure?')).reason, 'answered');
  });

  it('cuts off a fetch that the cap has no room for', async () => {
    const session = await chats.start({}, { limits: { usd: 0.2 }, settings: { 'chat.maxSearches': 0 } });
    const held = gate();
    chats.anthropic.script([webFetch(DOCS, 'Docs'), held]);
    assert.equal((await session.say(`Read ${DOCS}`)).reason, 'money_limit');
    assert.ok(chats.anthropic.requests[0].max_tokens > 16_000);
    assert.deepEqual(fetched(session), []);
  });

  for (const [off, gone, left] of [
    ['webFetch', 'web fetch', 'web_search'],
    ['webSearch', 'web search', 'web_fetch'],
  ]) {
    it(`says so and goes on where ${gone} is turned off half way`, async () => {
      const { say, transcript } = await chats.start();
      chats.anthropic.script([webSearch('q', []), webFetch(DOCS, 'Docs'), 'Read.'], 'Still here.');
      await say(`Read ${DOCS}`);
      chats.anthropic.configure({ [off]: false });
      assert.equal((await say('And now?')).reason, 'answered');
      assert.equal(chats.anthropic.rejections.splice(0).length, 1);
      assert.deepEqual(
        toolNames().filter((name) => name.startsWith('web_')),
        [left],
      );
      assert.match(transcript.items.find(({ kind }) => kind === 'notice').text, new RegExp(`without ${gone}$`));
    });
  }

  it('keeps search behind a gateway that refuses fetch without saying why', async () => {
    const { say, journal } = await chats.start();
    chats.anthropic.respondWith(({ tools }) =>
      tools.some(({ name }) => name === 'web_fetch') ? httpError(400, { message: 'Bad request' }) : 'Hello.',
    );
    assert.equal((await say('Hi')).reason, 'answered');
    assert.equal(toolNames().at(-1), 'web_search');
    assert.equal(textOf(journal.entries.at(-2).content), 'Hello.');
  });
});
