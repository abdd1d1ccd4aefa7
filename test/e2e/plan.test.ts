import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { META_TITLE } from '../../src/linear/project';
import { type AnthropicStandIn, gate, startAnthropic } from '../stand-ins/anthropic';
import { type LinearStandIn, startLinear } from '../stand-ins/linear';
import { type Editor, launchEditor } from '../support/editor';
import { eventually } from '../support/eventually';
import { feature, proposed, spec, submit } from '../unit/plan/setup';

const files = {
  'shop_spec.txt': spec(
    feature('Sign in', { description: 'By email, with a link that lasts an hour.', priority: 1, category: 'auth' }),
    feature('Cart', {
      description: 'Holds items & their count.',
      priority: 2,
      category: 'shop',
      depends_on: 'Sign in',
    }),
    feature('Wish list', { description: 'For later.', priority: 4, category: 'shop' }),
    '<feature_tests>Run them all.</feature_tests>',
  ),
  'ideas.md': '# Ideas\n\nPeople want to pay, and to be sent a receipt.',
  'large.txt': spec(
    ...Array.from({ length: 500 }, (_, i) => feature(`Part ${i + 1}`, { description: 'One of many.' })),
  ),
  'empty.txt': '',
};

describe('Plan Project from Spec, in the editor', () => {
  // Each step builds on the one before.
  let linear: LinearStandIn;
  let anthropic: AnthropicStandIn;
  let editor: Editor;

  const row = (title: string) =>
    editor.quickInput.locator('.monaco-list-row', { has: editor.page.getByText(title, { exact: true }) });
  const shows = (text: string | RegExp) => editor.quickInput.getByText(text).first().waitFor();
  const dialogButton = (name: string) => editor.page.locator('.monaco-dialog-box').getByRole('button', { name });
  const accept = () => editor.quickInput.getByRole('button', { name: 'OK' }).click();
  const titles = () => linear.workspace.issues.map(({ title }) => title);
  const projectFile = () => join(editor.folder, '.linear_project.json');

  async function plan(name: string) {
    // The editor shows at most three toasts in 800 ms, and one plan makes three. No event ends that wait.
    await editor.page.evaluate('new Promise((resolve) => setTimeout(resolve, 800))');
    await editor.runCommand('Plan Project from Spec');
    await editor.pick(name);
  }

  before(async () => {
    [linear, anthropic] = await Promise.all([startLinear(), startAnthropic()]);
    linear.workspace.addTeam();
    linear.workspace.addTeam({ key: 'DES', name: 'Design' });
    const env = {
      LINEAR_API_KEY: linear.apiKey,
      LINEAR_API_URL: linear.url,
      ANTHROPIC_API_KEY: anthropic.apiKey,
      ANTHROPIC_BASE_URL: anthropic.url,
    };
    editor = await launchEditor({ files, env, openPanel: false, settings: { 'throughline.plan.issueCount': 2 } });
  });

  afterEach(() => assert.deepEqual(anthropic.rejections, []));

  after(async () => {
    await editor?.close();
    await Promise.all([linear?.close(), anthropic?.close()]);
  });

  it('previews the spec from a file’s context menu, and names the tag that it left out', async () => {
    // A menu holds only what was contributed by the time that it opened.
    await editor.page
      .locator('.part.activitybar')
      .getByRole('tab', { name: /^Throughline/ })
      .waitFor();
    await editor.page.getByRole('treeitem', { name: 'shop_spec.txt' }).click({ button: 'right' });
    const item = editor.page.getByRole('menuitem', { name: 'Plan Project from Spec' });
    // The menu ignores clicks for a moment after it opens.
    await item.hover();
    await editor.page.keyboard.press('Enter');
    await editor.pick('Engineering');
    await shows('Create “Shop” in Engineering with 3 issues');
    await shows(/Left out: <feature_tests>/);
  });

  it('lets the user untick one issue and edit another, and writes nothing meanwhile', async () => {
    await row('Wish list').getByRole('checkbox').click();
    await shows('with 2 issues');
    await row('Cart').hover();
    await row('Cart').getByRole('button', { name: 'Read and edit' }).click();
    const done = editor.lenses('Save and go back to the plan');
    await done.waitFor();
    await editor.page.keyboard.press('End');
    await editor.page.keyboard.type(' page');
    await done.click();
    await row('Cart page').waitFor();
    await shows('with 2 issues');
    await accept();
    await dialogButton('Create').waitFor();
    assert.deepEqual([linear.workspace.projects, existsSync(projectFile())], [[], false]);
  });

  it('finishes the confirmed list after the editor is killed in the middle of it', async () => {
    const release = linear.hold('issueBatchCreate');
    await dialogButton('Create').click();
    await editor.notification('Creating issues: 0 of 3').waitFor();
    await eventually(() => titles().length === 3);
    editor.killExtensionHost();
    release();
    await editor.reload();

    await plan('shop_spec.txt');
    await dialogButton('Finish').click();
    await editor.notification('Created “Shop” with 2 issues.').waitFor();
    assert.deepEqual(titles(), ['Sign in', 'Cart page', META_TITLE]);
    assert.deepEqual([linear.workspace.projects.length, linear.workspace.relations.length], [1, 1]);
    assert.equal(JSON.parse(readFileSync(projectFile(), 'utf8')).initialized, true);
  });

  it('shows the issue that was unticked as unticked the next time, with the reason', async () => {
    await plan('shop_spec.txt');
    await shows('Nothing to add to “Shop”');
    await row('Wish list').getByText('left out of an earlier plan').waitFor();
    await editor.screenshot('plan-unticked');
    await row('Wish list').getByRole('checkbox').click();
    await shows('Add 1 issue');
    await editor.page.keyboard.press('Escape');
    await editor.quickInput.waitFor({ state: 'hidden' });
  });

  it('stops the model on Stop, and then adds its breakdown to the project', async () => {
    const held = gate();
    anthropic.script(['Thinking', held], submit([proposed('Pay'), proposed('Receipt', { blocked_by: ['Pay'] })]));
    await plan('ideas.md');
    await held.reached;
    await editor.notification('The model is studying the spec').waitFor();
    await editor.runCommand('Stop');
    await held.aborted;

    await plan('ideas.md');
    await shows(/Broken down by the model for .*\$/);
    assert.match(JSON.stringify(anthropic.requests[1].messages), /about 2 issues/);
    await accept();
    await dialogButton('Add').click();
    await editor.notification('Added 2 issues to “Shop”.').waitFor();
    assert.deepEqual(titles().slice(3), ['Pay', 'Receipt']);
  });

  it('asks the model about a spec that is planned already only when told to', async () => {
    await plan('ideas.md');
    const told = editor.notification('Nothing to add to “Shop”');
    await told.waitFor();
    assert.equal(anthropic.requests.length, 2);
    anthropic.script(submit([proposed('Refund')]));
    await told.getByRole('button', { name: 'Look for missing issues' }).click();
    await row('Refund').waitFor();
    await editor.page.keyboard.press('Escape');
  });

  it('keeps the ticks of 500 issues through a filter and a look at the whole plan', async () => {
    await plan('large.txt');
    await shows('Add 500 issues');
    await editor.quickInput.locator('.quick-input-box input').fill('Part 499');
    await row('Part 499').getByRole('checkbox').click();
    await shows('Add 499 issues');
    await editor.quickInput.getByRole('button', { name: 'Read the whole plan' }).click();
    await editor.lenses('Back to the plan').waitFor();
    await editor.runCommand('View: Close Editor');
    await shows('Add 499 issues');
    await editor.page.keyboard.press('Escape');
    await editor.quickInput.waitFor({ state: 'hidden' });
    assert.equal(titles().length, 5);
  });

  it('leaves no tab of a preview that a reload has ended', async () => {
    await plan('large.txt');
    await editor.quickInput.getByRole('button', { name: 'Read the whole plan' }).click();
    await editor.lenses('Back to the plan').waitFor();
    await editor.openFile('ideas.md');
    await editor.reload();
    await eventually(async () => assert.deepEqual(await editor.page.locator('.tab').allInnerTexts(), ['ideas.md']));
  });

  it('names the cause for an empty spec', async () => {
    await plan('empty.txt');
    await editor.notification('empty.txt is empty.').waitFor();
  });

  it('opens a template with New Spec that can be planned before it is saved', async () => {
    rmSync(projectFile());
    await editor.runCommand('New Spec');
    await editor.page.locator('.view-line', { hasText: 'project_specification' }).first().waitFor();
    await plan('Untitled-1');
    await editor.pick('Design');
    await shows('Create “Reading list” in Design with 2 issues');
  });
});
