import assert from 'node:assert/strict';
import { createAnthropicModel } from '../../../src/agent/anthropic/model';
import { createCap, reserve } from '../../../src/agent/caps';
import { textOf } from '../../../src/agent/model';
import { toolUse, webFetch } from '../../stand-ins/anthropic';
import { essence } from '../../stand-ins/anthropic/signatures';
import { gitRepository, writeFiles } from '../../support/temp';
import { useChats } from './fixture';

describe('a chat’s requests', () => {
  const chats = useChats();

  it('have at most 11 KB of prompt and built-in tools', async () => {
    const { say } = await chats.start({}, { setup: { language: { problems: () => [] } } });
    chats.anthropic.script('Hello.');
    await say('Hi');
    const { system, tools } = chats.anthropic.requests[0];
    assert.ok(['find_symbol', 'explore', 'web_fetch'].every((name) => tools.some((tool) => tool.name === name)));
    const bytes = Buffer.byteLength(JSON.stringify([system, tools]));
    assert.ok(bytes <= 11_000, `${bytes} bytes`);
  });

  it('only ever add to the one before, through modes, questions, reloads and new settings', async () => {
    let session = await chats.start({ 'a.txt': 'one\n' });
    const steps = [{ text: 'Edit', status: 'pending' }];
    chats.anthropic.script(
      [webFetch('https://docs.example/', 'Docs'), toolUse('ask_user', { question: 'Which?' })],
      toolUse('update_plan', { steps }),
      'Planned.',
      toolUse('write_file', { file_path: 'b.txt', content: 'b' }),
      'Written.',
      'Welcome.',
    );
    session.chat.setPlanFirst(true);
    await session.say('Follow https://docs.example/');
    session = await session.reopen({ settings: { maxFetches: 0, 'chat.maxSearches': 0 } });
    await session.say('That one');
    await session.chat.approvePlan();
    await session.chat.run();
    await session.acceptAll();
    session.chat.setPlanFirst(true);
    await session.say('Thanks');

    const prompts = chats.anthropic.requests.map(({ tools, system, messages }) =>
      [...tools, ...system, ...messages.flatMap(({ content }) => content)].map(essence),
    );
    assert.equal(prompts.length, 6);
    const { billed } = chats.anthropic;
    for (const [index, earlier] of prompts.slice(0, -1).entries()) {
      assert.deepEqual(prompts[index + 1].slice(0, earlier.length), earlier);
      const { cache_read_input_tokens: read, cache_creation_input_tokens: written } = billed[index];
      assert.equal(billed[index + 1].cache_read_input_tokens, read + written);
    }
  });

  it('say first where the agent is, once', async () => {
    const folder = gitRepository({
      'src/a.js': '',
      'src/package.json': '{"scripts": {"test": "node --test"}}',
      'src/package-lock.json': '{}',
      '.gitignore': 'out\n',
      'z.md': '',
    });
    writeFiles(folder, { 'z.md': 'changed', 'new file.txt': '', 'out/b.js': '' });
    const { say } = await chats.start({}, { folder });
    chats.anthropic.script('Hello.', 'Again.');
    await say('Hi');
    assert.match(
      chats.lastText(),
      /System: \w+ \w+\nDate: \d{4}-\d\d-\d\d\nBranch: main\nChanged files:\n M z\.md\n\?\? "new file\.txt"\n/,
    );
    assert.match(chats.lastText(), /Top of the tree: src\/, \.gitignore, new file\.txt, z\.md\n/);
    assert.match(chats.lastText(), /Set-up command: .*npm ci.*\nCheck command: .*npm test/);
    await say('And?');
    assert.equal(textOf(chats.anthropic.requests[1].messages.at(-1).content), 'And?');
  });

  it('carry the effort that was chosen, if the model offers it', async () => {
    chats.anthropic.respondWith(() => 'Hello.');
    await (await chats.start()).say('Hi');
    for (const model of ['claude-opus-5-6', 'claude-haiku-4-5'])
      await (await chats.start({}, { model, settings: { effort: 'xhigh' } })).say('Hi');
    assert.deepEqual(
      chats.anthropic.requests.map((request) => request.output_config),
      [undefined, { effort: 'xhigh' }, undefined],
    );
  });

  it('are cached for an hour, at twice the price of input, which the caps also reckon with', async () => {
    const { say, transcript } = await chats.start();
    const cache_creation = { ephemeral_1h_input_tokens: 100_000, ephemeral_5m_input_tokens: 10_000 };
    const usage = { input_tokens: 0, output_tokens: 0, cache_creation_input_tokens: 110_000, cache_creation };
    chats.anthropic.script({ content: ['Hello.'], usage });
    await say('Hi');
    assert.equal(chats.anthropic.requests[0].cache_control.ttl, '1h');
    assert.equal(transcript.spend.usd, 0.425);

    const model = createAnthropicModel({ key: '', url: chats.anthropic.url }, 'claude-sonnet-5-6');
    const ask = (cachesLong: boolean) =>
      reserve(
        [createCap({ usd: 0.35, tokens: 0 })],
        model,
        { inputTokens: 100_000, maxTokens: 2_000, searches: 0, cachesLong },
        new AbortController().signal,
      );
    await ask(false);
    await assert.rejects(ask(true), /spending limit/);
  });
});
