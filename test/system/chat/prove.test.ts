import assert from 'node:assert/strict';
import { proveChanges } from '../../../src/chat/prove';
import { proofFor } from '../../../src/shell/draft/evidence';
import { gitRepository, writeFiles } from '../../support/temp';
import { isForReader, review } from '../runs/agent';
import { checkoutOf } from '../runs/project';
import { useRuns } from '../runs/setup';
import { closeShells, project } from '../shell/setup';

const sum = (operator: string) => `exports.sum = (a, b) => a ${operator} b;\n`;
const TEST = "require('node:test')('adds', () => require('node:assert').equal(require('../sum.js').sum(3, 2), 5));\n";

describe('Prove in a chat', () => {
  const runs = useRuns();
  afterEach(closeShells);

  function open() {
    const folder = gitRepository({ 'sum.js': sum('+'), 'check.sh': 'node --test test/*.js\n' });
    // The fault is only in the user's files, and in no commit.
    writeFiles(folder, { 'sum.js': sum('-') });
    const chat = project({ roots: [folder] });
    const { host } = runs.open(folder, { sandbox: true });
    const modelId = 'claude-sonnet-5-6';
    const limits = () => ({ steps: 50, usd: 5, tokens: 2_000_000 });
    const prover = { modelId, model: () => host.model(modelId), limits, hostIn: () => host };
    const shown = async () => (await proofFor(chat.area, await chat.area.reviews()))!;
    const prove = () => proveChanges(chat.scope, prover, new AbortController().signal, () => {}).then(shown);
    return { ...chat, prove, shown };
  }

  it('shows that the staged test fails without the staged edits and passes with them, and changes no file', async () => {
    const { folder, write, run, prove, shown, chat } = open();
    await assert.rejects(prove(), /Nothing is staged/);
    await write('test/sum.js', TEST);
    await run('node test/sum.js');
    assert.equal((await prove()).status, 'failed');
    assert.deepEqual(runs.anthropic.requests, []);

    await run('sed -i "s/ - / + /" sum.js');
    await run('eslint test/sum.js || exit 1');
    assert.equal((await shown()).isCurrent, false);
    const before = checkoutOf(folder);
    runs.anthropic.script(review('It ignores negative numbers.'), review());
    const disputed = await prove();
    assert.deepEqual([disputed.status, disputed.checks.at(-1)!.message], ['failed', 'It ignores negative numbers.']);

    const { headline, checks, isCurrent } = await prove();
    assert.deepEqual([headline, isCurrent], ['Proven: fails without, passes with', true]);
    assert.deepEqual(
      checks.map(({ title, outcome }) => `${title} ${outcome}`),
      [
        'Proof passes with the change (node test/sum.js) passed',
        'Proof fails without the change (node test/sum.js) passed',
        'Check command (bash check.sh) passed',
        'Second reader (claude-sonnet-5-6) passed',
      ],
    );
    assert.deepEqual(checkoutOf(folder), before);
    assert.equal(runs.anthropic.requests.filter(isForReader).length, 2);
    assert.ok(chat.transcript.spend.usd > 0);
  });
});
