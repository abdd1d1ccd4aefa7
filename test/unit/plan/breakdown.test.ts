import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { Failure } from '../../../src/base/failure';
import { cutToolUse, gate, httpError, refusal } from '../../stand-ins/anthropic';
import { writeFiles } from '../../support/temp';
import { assertFails } from '../linear/client/setup';
import { feature, proposed, submit, usePlanning } from './setup';

const PROSE = '# Shop\n\n- People sign in\n- They fill a cart';
const titlesOf = ({ issues }) => issues.map(({ title }) => title);

describe('A spec without tagged features', () => {
  const t = usePlanning();
  const asked = (index: number) => JSON.stringify(t.anthropic.requests[index].messages);

  it('is broken down by the model into issues with test steps and an order, at a cost that is shown', async () => {
    const cart = proposed('Cart', {
      blocked_by: ['login'],
      test_steps: ['1. Add', 'Look'],
      acceptance_criteria: ['Quick'],
    });
    t.anthropic.script({
      content: [submit([proposed('Login'), cart])],
      usage: { input_tokens: 5000, output_tokens: 3000, cache_creation_input_tokens: 0 },
    });
    const folder = t.open(PROSE);
    const draft = await folder.draft();
    assert.deepEqual(draft.remarks, ['Broken down by the model for $0.04.']);
    assert.match(asked(0), /They fill a cart.*as many issues as the specification calls for/);
    await folder.create(draft);
    assert.equal(
      t.issue('Cart').description,
      'Build Cart.\n\n## Test steps\n\n1. Add\n2. Look\n\n## Acceptance criteria\n\n- [ ] Quick',
    );
    assert.deepEqual([t.relations(), t.workspace.projects[0].content], [['Login blocks Cart'], PROSE]);
  });

  it('asks for about the number of issues that is set', async () => {
    t.anthropic.script(submit([proposed('Login')]));
    await t.open(PROSE).draft({ issueCount: 25 });
    assert.match(asked(0), /about 25 issues/);
  });

  it('says that the number does not apply to tagged features', async () => {
    const { issues, remarks } = await t.open(feature('Login')).draft({ issueCount: 25 });
    assert.deepEqual([issues.length, t.anthropic.requests], [1, []]);
    assert.match(remarks[0], /taken as written/);
  });

  it('looks for what is missing from a planned spec when asked to', async () => {
    t.anthropic.script(submit([proposed('Login')]), submit([]), submit([proposed('Cart')]));
    const folder = t.open(PROSE);
    await folder.plan();
    assert.equal(await folder.plan({ again: true }), undefined);
    await folder.plan({ again: true });
    assert.deepEqual(t.titles(), ['Login', 'Cart']);
  });

  it('takes a long list in parts, with progress', async () => {
    t.anthropic.script(submit([proposed('Login')], true), submit([proposed('Cart', { blocked_by: ['Login'] })]));
    const folder = t.open(PROSE);
    assert.deepEqual(titlesOf(await folder.draft()), ['Login', 'Cart']);
    assert.ok(folder.progress.some(({ text }) => /1 issue so far, for .*\$/.test(text)));
  });

  const mistakes = {
    'a priority out of range': [submit([proposed('Login', { priority: 7 })]), /priority/],
    'no test steps': [submit([proposed('Login', { test_steps: [] })]), /test_steps/],
    'one title twice': [submit([proposed('Login'), proposed('login')]), /Two issues are called/],
    'an unknown blocker': [submit([proposed('Login', { blocked_by: ['Setup'] })]), /no issue's title/],
    'an empty list': [submit([]), /list is empty/],
    'a good call after a bad one': [[submit([{}], true), submit([proposed('Cart')])], /earlier call/],
    prose: ['Here is my plan.', /calling submit_plan/],
    'a call that was cut off': [cutToolUse('submit_plan', { issues: [proposed('Half')] }), /output limit/],
  } as const;
  for (const [name, [reply, correction]] of Object.entries(mistakes)) {
    it(`has the model put right ${name}`, async () => {
      t.anthropic.script([reply].flat(), submit([proposed('Login')]));
      assert.deepEqual(titlesOf(await t.open(PROSE).draft()), ['Login']);
      assert.match(JSON.stringify(t.anthropic.requests[1].messages.at(-1)), correction);
    });
  }

  it('gives up after three bad answers, with their cost, and writes nothing', async () => {
    t.anthropic.respondWith(() => submit([{ title: 'Only a title' }]));
    const folder = t.open(PROSE);
    await assertFails(folder.plan(), 'refused', /three tries.*The attempt cost/);
    assert.deepEqual([t.anthropic.requests.length, t.mutations(), readdirSync(folder.path)], [3, [], ['spec.txt']]);
  });

  it('stops at the money cap, and offers no half of a plan', async () => {
    t.anthropic.script({ content: [submit([proposed('Login')], true)], usage: { output_tokens: 20_000 } });
    await assertFails(
      t.open(PROSE, { limits: { usd: 0.1, tokens: 1e6 } }).draft(),
      'refused',
      /spending limit.*cost \$0\.10/,
    );
  });

  it('says when the model declines, the key is wrong, or there is none', async () => {
    t.anthropic.script(refusal('cyber'), httpError(401));
    await assertFails(t.open(PROSE).draft(), 'refused', /declined/);
    await assertFails(t.open(PROSE).draft(), 'unauthorized');
    await assertFails(
      t.open(PROSE, { model: () => Promise.reject(new Failure('not_connected', 'No key.')) }).draft(),
      'not_connected',
    );
  });

  it('spends nothing when the team is wrong', async () => {
    await assertFails(t.open(PROSE).draft({ team: 'NOPE' }), 'not_found');
    assert.deepEqual(t.anthropic.requests, []);
  });

  it('hangs up on Stop', async () => {
    const held = gate();
    t.anthropic.script(['Thinking', held]);
    const stop = new AbortController();
    const drafting = t.open(PROSE).draft({}, stop.signal);
    await held.reached;
    stop.abort();
    await assert.rejects(drafting, { name: 'AbortError' });
    await held.aborted;
  });

  it('creates the list that a dry run showed, unless a new one is asked for', async () => {
    t.anthropic.script(submit([proposed('First try')]), submit([proposed('Second try')]));
    const folder = t.open(PROSE);
    await folder.draft({ dryRun: true });
    assert.deepEqual(titlesOf(await folder.draft()), ['First try']);
    assert.deepEqual(titlesOf(await folder.draft({ again: true })), ['Second try']);
    await folder.plan();
    assert.deepEqual(t.titles(), ['Second try']);
  });

  it('is not broken down twice, here or in a clone, until it changes', async () => {
    t.anthropic.script(
      submit([proposed('Login')]),
      submit([proposed('LOGIN'), proposed('Pay', { blocked_by: ['Login'] })]),
    );
    const folder = t.open(PROSE);
    await folder.plan();
    assert.equal(await folder.plan(), undefined);
    await t.open(PROSE).plan();
    assert.equal(t.anthropic.requests.length, 1);

    writeFiles(folder.path, { 'spec.txt': `${PROSE}\n- They pay` });
    await folder.plan();
    assert.match(asked(1), /<existing_issues>\\n- Login\\n<\/existing_issues>/);
    assert.deepEqual([t.titles(), t.relations()], [['Login', 'Pay'], ['Login blocks Pay']]);
  });

  it('refuses the second of two breakdowns that were previewed side by side', async () => {
    t.anthropic.script(submit([proposed('Login')]), submit([proposed('Sign in')]));
    const folder = t.open(PROSE);
    const drafts = [await folder.draft(), await folder.draft({ again: true })];
    await folder.create(drafts[0]);
    await assertFails(folder.create(drafts[1]), 'conflict');
    assert.deepEqual(t.titles(), ['Login']);
  });

  it('sends the model no secret', async () => {
    t.anthropic.script(submit([proposed('Login')]));
    await t.open({ 'spec.txt': `${PROSE} with canary-9f3b7c1d2e`, '.env': 'TOKEN=canary-9f3b7c1d2e' }).draft();
    assert.match(asked(0), /cart with \[redacted:TOKEN\]/);
  });
});
