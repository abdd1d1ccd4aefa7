import assert from 'node:assert/strict';
import { startChatTools } from '../../../src/app/tools';
import { chatPrompt } from '../../../src/chat/prompt';
import { type Check, type Finding, passed, runChecks } from '../../../src/doctor/check';
import { modelCheck } from '../../../src/doctor/model';
import { httpError } from '../../stand-ins/anthropic';
import { testApp } from '../../support/app';
import { tempFolder } from '../../support/temp';
import { useStandIns } from '../stand-ins/setup';

async function findingsOf(checks: Check[]) {
  const findings: Record<string, Finding> = {};
  await runChecks(checks, new AbortController().signal, async (id, finding) => void (findings[id] = finding));
  return findings;
}

describe('Check Setup’s request to the model', () => {
  const t = useStandIns();

  async function check(settings = {}) {
    const app = testApp([tempFolder()], { anthropic: t.anthropic, settings });
    // The editor has the most tools.
    const language = {} as never;
    const { toolbox } = startChatTools(app, { language, warn: assert.fail });
    const key: Check = { id: 'anthropic', title: 'Anthropic', run: () => passed('') };
    const { model } = await findingsOf([key, modelCheck(app, { tools: toolbox, language })]);
    return { ...model, prompt: chatPrompt(app.workspace.rootNames()) };
  }

  /** At three bytes a token, with Anthropic's own prompt for tools, and the longest reply. */
  function worstUsd(input: number, output: number) {
    const [{ system, tools = [], messages, max_tokens }, ...others] = t.anthropic.requests;
    assert.deepEqual(others, []);
    assert.doesNotMatch(JSON.stringify(t.anthropic.requests), /cache_control|max_uses/);
    const parts = [system as string, ...[...tools, ...messages[0].content].map((it) => JSON.stringify(it))];
    return ((Buffer.byteLength(parts.join('')) / 3 + 500) * input + max_tokens * output) / 1e6;
  }

  it('has the chat’s prompt and every tool, and costs under a cent at worst on the default model', async () => {
    t.anthropic.script('On and on. '.repeat(2000));
    const { status, message, spend, prompt } = await check();
    assert.equal(status, 'passed');
    assert.match(message, /with all \d+ tools/);
    assert.equal(t.anthropic.requests[0].system, prompt);
    assert.ok(worstUsd(2, 10) < 0.01, `${worstUsd(2, 10)}`);
    assert.ok(spend!.usd! > 0 && spend!.usd! <= worstUsd(2, 10));
  });

  for (const [model, input, output] of [
    ['claude-opus-5-6', 4, 20],
    ['claude-fable-5-2', 8, 40],
    ['company-model', 8, 40],
  ] as const) {
    it(`stays under a cent on ${model}, and says what it left out`, async () => {
      t.anthropic.configure({ extraModels: ['company-model'] });
      t.anthropic.script('OK');
      const { status, message } = await check({ model });
      assert.equal(status, 'passed', message);
      assert.match(message, new RegExp(`with ${t.anthropic.requests[0].tools?.length ?? 0} of \\d+ tools`));
      assert.ok(worstUsd(input, output) < 0.01);
    });
  }

  it('is not sent if even the prompt could cost a cent', async () => {
    const { status } = await check({ prices: { 'claude-sonnet-5-6': { input: 100, output: 100 } } });
    assert.deepEqual([status, t.anthropic.requests], ['skipped', []]);
  });

  it('is not sent again after a fault', async () => {
    t.anthropic.script(httpError(529));
    const { status, message } = await check();
    assert.deepEqual([status, message, t.anthropic.requests.length], ['failed', 'Anthropic is overloaded.', 1]);
  });
});

describe('A check that never ends', () => {
  it('fails alone, at its time limit', async () => {
    const { stuck, other } = await findingsOf([
      { id: 'stuck', title: 'Stuck', seconds: 0.01, run: () => new Promise(() => {}) },
      { id: 'other', title: 'Other', run: () => passed('Fine.') },
    ]);
    assert.deepEqual([stuck.status, other.status], ['failed', 'passed']);
  });
});
