import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type AnthropicStandIn, gate, httpError, startAnthropic } from '../stand-ins/anthropic';
import { startLinear } from '../stand-ins/linear';
import { type Editor, launchEditor } from '../support/editor';
import { eventually } from '../support/eventually';
import { git, gitRepository } from '../support/temp';
import { feature, finish, scripted, TINY, write } from '../system/runs/agent';
import { checkoutOf, filesOn, INTEGRATION, planned } from '../system/runs/project';
import { hasFocus } from './focus';

describe('The Runs tab', () => {
  // Each step builds on the one before.
  let anthropic: AnthropicStandIn, linear, editor: Editor, issues, folder, loose;
  const button = (name) => editor.panel.getByRole('button', { name, exact: typeof name === 'string' });
  const sees = (text) => editor.panel.getByText(text).filter({ visible: true }).first().waitFor({ timeout: 90_000 });
  const confirm = (name) => editor.page.getByRole('dialog').getByRole('button', { name }).click();
  const accept = () => editor.quickInput.getByRole('button', { name: 'OK' }).click();
  const dialogHas = (text) => editor.page.getByRole('dialog').filter({ hasText: text }).waitFor();
  const docs = (name) => [write(`${name}.md`, `About ${name}\n`), finish()];
  const open = (identifier, standing) => button(new RegExp(`^${identifier} .* ${standing}`)).click({ timeout: 90_000 });

  before(async () => {
    [anthropic, linear] = await Promise.all([startAnthropic(), startLinear()]);
    const titles = ['Add the first feature', 'Write the guide', 'Write the notes'];
    const plan = planned(
      linear.workspace,
      titles.map((title, index) => ({ title, priority: index + 1 })),
    );
    issues = plan.issues;
    loose = linear.workspace.addIssue({ title: 'Fix the loose end' });
    folder = gitRepository({ ...TINY, ...plan.files });
    const env = {
      ANTHROPIC_API_KEY: anthropic.apiKey,
      ANTHROPIC_BASE_URL: anthropic.url,
      LINEAR_API_KEY: linear.apiKey,
      LINEAR_API_URL: linear.url,
    };
    editor = await launchEditor({ folder, env });
  });
  afterEach(() => assert.deepEqual(anthropic.rejections, []));
  after(() => Promise.all([editor?.close(), anthropic.close(), linear.close()]));

  it('shows a run live, takes a note, pauses, and goes on after an expired key', async () => {
    const before = checkoutOf(folder);
    const hold = gate();
    anthropic.respondWith(
      scripted({
        'ENG-1': [['Looking around first.', hold, write('draft.txt', 'x')], feature('one')],
        'ENG-2': [docs('guide')],
        'ENG-3': [docs('notes')],
      }),
    );
    await editor.panel.getByRole('tab', { name: 'Runs' }).click();
    await sees('Let the agent work the backlog');
    await button('Work on backlog').click();
    await editor.quickInput.getByText('ENG-3 Write the notes').waitFor();
    await accept();
    await dialogHas(/Work on 3 issues[^]*Starts from main \(\w{7}\)[^]*Checks: bash check.sh[^]*\$5.00 an issue/);
    await confirm('Start');

    await open('ENG-1', 'Implementing');
    await sees('Looking around first.');
    await editor.panel.getByRole('textbox', { name: 'Note to the agent' }).fill('Keep it small');
    await editor.page.keyboard.press('Enter');
    await sees(/Looking around first.*Keep it small.*Will be read at the next step/s);
    assert.deepEqual(await editor.accessibilityViolations(), []);

    await editor.page.keyboard.press('Escape');
    await hasFocus(button(/^ENG-1 /));
    await button('Pause').click();
    await sees('Paused');
    anthropic.script(httpError(401));
    hold.release();
    await button('Resume').click();
    await button('Replace key').waitFor();
    await button('Resume').click();

    await button(/^ENG-3 .* Waits for a person/).waitFor({ timeout: 120_000 });
    await sees('1 of 3 done');
    assert.match(JSON.stringify(anthropic.requests[1].messages.at(-1)), /Keep it small/);
    assert.deepEqual(
      issues.map(({ state }) => state.type),
      ['completed', 'started', 'started'],
    );
    assert.deepEqual(checkoutOf(folder), before);
    await button('Work on backlog').waitFor();
    assert.deepEqual(await editor.accessibilityViolations(), []);
  });

  it('opens the work as one diff, and still has that, the checks and the transcript after a reload', async () => {
    const showsDiff = () => editor.page.locator('.multiDiffEditor .view-line', { hasText: 'grep' }).waitFor();
    await open('ENG-1', 'Done');
    await button('Show changes').click();
    await showsDiff();
    await editor.reload();
    await showsDiff();
    await open('ENG-1', 'Done');
    await sees('Proof fails without the change');
    await sees('Looking around first.');
  });

  it('merges approved work, and discards other work', async () => {
    await button('Back to runs').click();
    await open('ENG-2', 'Waits for a person');
    await sees('It has no proof');
    await button('Approve and merge').click();
    await dialogHas(/Merge ENG-2 into throughline\/integration\/sample[^]*not proven/);
    await confirm('Merge');
    await eventually(() => issues[1].state.type === 'completed', 90_000);
    assert.ok(filesOn(folder, INTEGRATION).includes('guide.md'));
    await button('Back to runs').waitFor({ state: 'hidden' });

    await open('ENG-3', 'Waits for a person');
    await button('Discard').click();
    await confirm('Discard');
    await sees('Discarded');
    assert.equal(issues[2].state.type, 'unstarted');
    assert.doesNotMatch(git(folder, 'branch'), /eng-3/i);
  });

  it('brings the project’s code to the user’s branch with one button', async () => {
    await button('Back to runs').click();
    await button('Merge into my branch').waitFor();
    await editor.screenshot('runs-project-merge', { sidebarOnly: true });
    await button('Merge into my branch').click();
    await dialogHas(/Merge Sample into main[^]*Add the first feature/);
    await confirm('Merge');
    await button('Merge into my branch').waitFor({ state: 'hidden' });
    assert.ok(filesOn(folder, 'main').includes('guide.md'));
  });

  it('hands one issue to the agent, sends it back with a note, stops and resumes it, and checks it out', async () => {
    const handOver = async () => {
      await editor.panel.getByRole('tab', { name: 'Issues' }).click();
      await button('Hand to agent').click();
      await dialogHas(/Hand ENG-5 to the agent[^]*Starts from main/);
      await confirm('Start');
    };
    await editor.panel.getByRole('tab', { name: 'Issues' }).click();
    await editor.panel.getByRole('treeitem', { name: /Fix the loose end/ }).click();
    await handOver();
    await open(loose.identifier, 'Checked, ready for review');

    const hold = gate();
    anthropic.script(['Reading the note.', hold]);
    anthropic.respondWith(scripted({ 'ENG-5': [feature('renamed')] }));
    await button('Send back').click();
    await editor.answerInput('Give it a better name');
    await hold.reached;
    assert.match(JSON.stringify(anthropic.requests.at(-1).messages), /Give it a better name/);
    await button('Stop').click();
    await sees('Resumes with the next run');

    await handOver();
    await open(loose.identifier, 'Checked, ready for review');
    await button('Check out').click();
    await eventually(() => filesOn(folder, 'HEAD').includes('src/renamed.txt'));
    assert.equal(loose.state.type, 'started');
  });

  it('asks once which issues are the folder’s own, and takes only those that stay ticked', async () => {
    const { workspace } = linear;
    const team = workspace.addTeam({ key: 'WEB', name: 'Web' });
    const [wanted, unticked] = ['Mend the footer', 'Rename the company'].map((title) =>
      workspace.addIssue({ team, title }),
    );
    const offsite = workspace.addIssue({ title: 'Book the offsite venue', priority: 1 });
    rmSync(join(folder, '.linear_project.json'));
    anthropic.respondWith(() => finish(undefined, { summary: 'It is about the website.', wrong_repository: true }));

    await editor.runCommand('Work on Backlog');
    await editor.pick('WEB');
    await accept();
    await editor.pick('WEB-2 Rename the company');
    await accept();
    await dialogHas(/Work on 1 issue[^]*Starts from main/);
    await confirm('Start');
    await button(/^WEB-1 .* Not for this repository/).waitFor({ timeout: 90_000 });
    await sees('No more issues are ready');
    assert.deepEqual(
      [wanted, unticked, offsite].map(({ state, comments }) => `${state.name} ${comments.length}`),
      ['Todo 0', 'Todo 0', 'Todo 0'],
    );

    await editor.runCommand('Work on Backlog');
    await editor.quickInput.getByText('Work on the backlog: team WEB').waitFor();
    await editor.quickInput.getByRole('button', { name: 'Change teams, projects or labels' }).click();
    await editor.quickInput.getByText('Which of your issues belong to').waitFor();
    await editor.page.keyboard.press('Escape');
  });
});
