import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startAnthropic, toolUse } from '../stand-ins/anthropic';
import { startGitHub } from '../stand-ins/github';
import type { Repository } from '../stand-ins/github/repository';
import { startLinear } from '../stand-ins/linear';
import { type Editor, launchEditor } from '../support/editor';
import { eventually } from '../support/eventually';
import { repositoryRoot } from '../support/paths';
import { git, tempFolder, writeFiles } from '../support/temp';
import { command, feature, finish, scripted, TINY } from '../system/runs/agent';
import { editCall } from './chat-driver';

describe('From an issue to a merged pull request', () => {
  // Each step builds on the one before.
  let anthropic, linear, github, issue, other;
  let repository: Repository;
  let editor: Editor;
  let readOnly: string;

  const code = (greeting: string, last = '') => `greet('${greeting}');\n\n// one\n// two\n// three\n${last}`;
  const button = (name: string) => editor.panel.getByRole('button', { name, exact: true });
  const box = (name: string) => editor.panel.getByRole('textbox', { name, exact: true });
  const sees = (text: string | RegExp) => editor.panel.getByText(text).filter({ visible: true }).first().waitFor();
  const dialog = (name: string) => editor.page.getByRole('dialog').getByRole('button', { name, exact: true });
  const inRepository = (...args: string[]) => git(editor.folder, ...args);
  const pull = () => repository.pulls[0];
  const stateOf = (it) => linear.workspace.findIssue(it.identifier).state.name;

  async function showIssues() {
    await editor.panel.getByRole('tab', { name: 'Issues' }).click();
    await editor.panel.getByRole('tabpanel', { name: 'Issues' }).waitFor();
  }

  async function look(name: string) {
    assert.deepEqual(await editor.accessibilityViolations(), []);
    await editor.screenshot(`pull-request-${name}`, { sidebarOnly: true });
  }

  /** GitHub works out whether it can be merged only after the first look. */
  const refreshUntil = (text: string | RegExp) =>
    eventually(async () => {
      // The window's own polling may get there first, and a closed pull request has no such button.
      await button('Refresh the pull request')
        .click({ timeout: 1_500 })
        .catch(() => undefined);
      await editor.panel.getByText(text).filter({ visible: true }).waitFor({ timeout: 1_500 });
    }, 30_000);

  before(async () => {
    [anthropic, linear, github] = await Promise.all([startAnthropic(), startLinear(), startGitHub()]);
    const description = 'This makes the page scroll.\n\n'.repeat(30);
    issue = linear.workspace.addIssue({ title: 'Greet the user warmly', description, state: 'In Progress' });
    other = linear.workspace.addIssue({ title: 'Write the notes', state: 'In Progress' });
    const files = { 'app.js': code('Hi'), '.github/pull_request_template.md': '## Summary\n\n## Testing\n' };
    repository = github.addRepository({ files });
    repository.mergeMethods = ['squash', 'rebase'];
    readOnly = github.addToken({ canWrite: false });
    editor = await launchEditor({
      folder: writeFiles(repository.clone(), { 'app.js': code('Hi', '// mine\n'), 'scratch.txt': 'mine\n' }),
      extensions: [join(repositoryRoot, 'test', 'stand-ins', 'github-account')],
      settings: { 'github-enterprise.uri': github.url },
      env: {
        ...{ ANTHROPIC_API_KEY: anthropic.apiKey, ANTHROPIC_BASE_URL: anthropic.url },
        ...{ LINEAR_API_KEY: linear.apiKey, LINEAR_API_URL: linear.url, GITHUB_ACCOUNT_TOKEN: github.token },
      },
    });
  });

  afterEach(() => assert.deepEqual([...anthropic.rejections, ...github.rejections], []));

  after(async () => {
    await editor?.close();
    await Promise.all([anthropic.close(), linear.close(), github.close()]);
  });

  it('offers a pull request once a chat’s changes are accepted, and asks to connect GitHub', async () => {
    await editor.panel.getByRole('treeitem', { name: /Greet the user/ }).click();
    await button('Chat').click();
    anthropic.script(editCall('app.js', "'Hi'", "'Helo'"), 'The greeting is warmer now.');
    await button('Implement it').click();
    await sees('The greeting is warmer now.');
    await button('Accept all').click();
    await button('Open pull request').waitFor();
    await look('offer');
    await button('Open pull request').dblclick();
    await sees('You are not signed in to GitHub');
    await look('not-connected');

    await button('Connect GitHub').click();
    await editor.pick('Paste a token');
    await editor.quickInput.getByText('Paste a token from').waitFor();
    await editor.answerInput('ghp_wrong');
    await editor.quickInput.getByText('GitHub rejected this token').waitFor();
    await editor.answerInput(readOnly);
    await sees('Not proven, so it opens as a draft');
  });

  it('shows what would be sent, and keeps what was typed and ticked over a reload', async () => {
    assert.equal(await box('Description').inputValue(), '## Summary\n\nThe greeting is warmer now.\n\n## Testing');
    await sees('Your own edits in it stay out');
    await box('Commit message').fill('Greet warmly');
    await box('Title').fill('Greet everyone warmly');
    await box('Description').fill('## Summary\n\nIn my own words.\n\n## Testing');
    await box('New branch').fill('eng-1');
    await box('New branch').press('Tab');
    await button('Commit, push and open draft').click({ trial: true });
    await look('page');

    await editor.reload();
    await eventually(async () => assert.equal(await box('Title').inputValue(), 'Greet everyone warmly'), 30_000);
    assert.equal(await box('New branch').inputValue(), 'eng-1');
    assert.equal(await editor.panel.getByRole('checkbox', { name: 'scratch.txt' }).isChecked(), false);
    assert.deepEqual(
      [inRepository('branch', '--show-current'), github.requests.filter((it) => it.isWrite)],
      ['main', []],
    );
  });

  it('says why a push was refused, with the button that mends it, and loses nothing', async () => {
    await button('Commit, push and open draft').dblclick();
    await sees('may not write to origin');
    await look('read-only');
    await button('Connect GitHub').click();
    await editor.pick('Use your GitHub account');
    await dialog('Allow').click();

    repository.bare.rejectPushes('error: app.js holds a secret');
    await button('Push and open draft').click();
    await sees('app.js holds a secret');
    await look('rejected');
    await button('Undo the commit').click();
    await box('Commit message').waitFor();
    assert.equal(inRepository('log', '--format=%s'), 'First commit');
    repository.bare.rejectPushes();

    repository.bare.protect('eng-1');
    await button('Commit, push and open draft').click();
    await sees('eng-1 is protected');
    await look('protected');
    await button('Use another branch').click();
    await box('New branch').waitFor();

    github.failNext('secondary-rate-limit-403', { on: 'pulls/create', retryAfter: 1 });
    await button('Push and open draft').click();
    await sees(/rate limit was reached.* It ends at/);
    await look('rate-limit');
  });

  it('opens one pull request, with the user’s words and only the chat’s change', async () => {
    await eventually(async () => {
      if (await button('Try again').isVisible()) await button('Try again').dblclick({ timeout: 1_000 });
      return repository.pulls.length > 0;
    }, 30_000);
    await editor.panel.getByRole('link', { name: '#1 Greet everyone warmly' }).waitFor();
    assert.deepEqual([repository.pulls.length, pull().draft, pull().head.branch], [1, true, 'eng-1-2']);
    assert.match(pull().body, /In my own words\.\n\n## Testing[^]*Not proven[^]*Cost with Throughline[^]*Closes ENG-1/);
    assert.equal(repository.bare.git('log', '--format=%an: %s', 'main..eng-1-2'), 'Demo user: Greet warmly');
    assert.equal(repository.bare.git('show', 'eng-1-2:app.js'), code('Helo').trimEnd());
    assert.equal(inRepository('status', '--short'), ' M app.js\n?? scratch.txt');
  });

  it('shows red CI on the issue, and Fix brings its log into the chat', async () => {
    repository.finishCheck(pull().commit, 'failure', { output: 'expected Hello, got Helo' });
    repository.finishCheck(pull().commit, 'success', { name: 'lint' });
    await showIssues();
    if (await button('Back to issues').isVisible()) await button('Back to issues').click();
    await editor.runCommand('Refresh Issues');
    await editor.panel.getByRole('treeitem', { name: /Draft pull request #1, 1 check failed/ }).waitFor();
    await look('row');
    await editor.panel.getByRole('treeitem', { name: /Greet the user/ }).click();
    await button('Fix').waitFor();
    await look('red');

    anthropic.script(editCall('app.js', "'Helo'", "'Hello'"), 'Spelled the greeting correctly.');
    await button('Fix').dblclick();
    await sees('Spelled the greeting correctly.');
    const asked = JSON.stringify(anthropic.requests.at(-1).messages).match(/<github kind[^]*?<\/github>/g);
    assert.equal(asked.length, 1);
    assert.match(asked[0], /expected Hello, got Helo/);
    await button('Accept all').click();
  });

  it('updates the pull request, after merging in what a teammate has pushed', async () => {
    repository.bare.commit('eng-1-2', { 'theirs.txt': 'theirs\n' });
    await button('Update pull request').click();
    await eventually(async () =>
      assert.equal(await box('Commit message').inputValue(), 'Spelled the greeting correctly'),
    );
    await button('Commit and push').click();
    await sees('has commits that yours lacks');
    await look('behind');
    await button('Merge them in').click();
    await sees('Merge the remote’s eng-1-2');
    await button('Push').click();
    await button('Refresh the pull request').waitFor();
    assert.equal(repository.bare.git('show', 'eng-1-2:app.js'), code('Hello').trimEnd());
    assert.equal(repository.bare.git('show', 'eng-1-2:theirs.txt'), 'theirs');
    assert.match(pull().body, /In my own words/);
  });

  it('brings a review thread into the chat, and posts the reply only from its card', async () => {
    const thread = pull().startThread('teammate', 'Why not “Hey”?', { path: 'app.js' });
    await refreshUntil('1 review comment to answer');
    await look('thread');
    anthropic.script(toolUse('reply_to_review', { id: thread.id, body: 'It is too casual.' }), 'Answered.');
    await button('Fix').click();
    await box('Reply').fill('Too casual for us.');
    await look('reply');
    assert.equal(thread.comments.length, 1);
    await button('Post reply').dblclick();
    await sees('Answered.');
    assert.deepEqual(
      thread.comments.slice(1).map(({ body }) => body.split('\n')[0]),
      ['Too casual for us.'],
    );
  });

  it('goes to review, and merges only the commit that was seen', async () => {
    repository.finishCheck(pull().commit, 'success');
    await showIssues();
    await refreshUntil(/^Draft$/);
    await button('Ready for review').dblclick();
    await button('State: In Review').waitFor();
    await refreshUntil('Ready to merge');
    await look('green');

    await button('Merge').dblclick();
    await dialog('Rebase and merge').waitFor();
    assert.equal(await dialog('Create a merge commit').count(), 0);
    repository.finishCheck(repository.bare.commit('eng-1-2', { 'late.txt': 'late\n' }), 'success');
    await dialog('Squash and merge').click();
    await sees('it has new commits since you looked');
    assert.equal(pull().state, 'open');

    await refreshUntil('Ready to merge');
    await button('Merge').click();
    await dialog('Squash and merge').click();
    await sees('Merged into main');
    await button('State: Done').waitFor();
    assert.equal(repository.bare.git('log', '--format=%s', 'main'), 'Greet everyone warmly (#1)\nFirst commit');
    await look('merged');
  });

  it('opens one for work done by hand from the palette, and says when it is closed', async () => {
    inRepository('switch', '--quiet', '--create', 'eng-2');
    await button('Back to issues').click();
    await editor.runCommand('Open Pull Request');
    await editor.panel.getByRole('checkbox', { name: 'scratch.txt' }).click();
    await button('Commit, push and open').click();
    await editor.panel.getByRole('treeitem', { name: /Write the notes.*Pull request #2/ }).click();
    await eventually(() => stateOf(other) === 'In Review');
    repository.pulls[1].close();
    await refreshUntil(/^Closed without being merged/);
    await look('closed');
    assert.equal(stateOf(issue), 'Done');
  });

  it('only pushes on another forge', async () => {
    const elsewhere = tempFolder();
    git(elsewhere, 'init', '--quiet', '--bare');
    inRepository('remote', 'set-url', 'origin', 'https://gitlab.example/acme/app.git');
    inRepository('config', `url.${elsewhere}.insteadOf`, 'https://gitlab.example/acme/app.git');
    await editor.runCommand('Open Pull Request');
    await button('Push').click();
    await editor.panel.getByRole('link', { name: /gitlab\.example\/acme\/app\/-\/merge_requests\/new/ }).waitFor();
    await look('elsewhere');
    assert.equal(git(elsewhere, 'rev-parse', 'eng-2'), inRepository('rev-parse', 'HEAD'));
  });

  it('opens a run’s work, and has its conversation answer a review while the window is open', async () => {
    await button('Back').click();
    inRepository('remote', 'set-url', 'origin', `${repository.url}.git`);
    repository.bare.commit('main', TINY);
    const { identifier } = linear.workspace.addIssue({ title: 'Add the banner' });
    const louder = [command('echo louder >> src/a.txt'), finish(undefined, { summary: 'It is louder now.' })];
    anthropic.respondWith(scripted({ [identifier]: [feature('a'), louder] }));
    await editor.runCommand('Refresh Issues');
    await showIssues();
    if (await button('Back to issues').isVisible()) await button('Back to issues').click();
    await editor.panel.getByRole('treeitem', { name: /Add the banner/ }).click();
    await button('Hand to agent').click();
    await dialog('Start').click();
    await editor.panel.getByRole('button', { name: /Add the banner.*Checked/ }).click({ timeout: 90_000 });
    await look('run-offer');
    await button('Open pull request').dblclick();
    await button('Push and open').click();
    await button('Refresh the pull request').waitFor();

    const own = repository.pulls.at(-1)!;
    const thread = own.startThread('teammate', 'Louder, please.', { path: 'src/a.txt' });
    await button('Refresh the pull request').click();
    await eventually(() => thread.comments.length === 2, 90_000);
    assert.match(thread.comments[1].body, new RegExp(`^It is louder now.\n\nPushed ${own.commit}`));
    repository.finishCheck(own.commit, 'success');
    await refreshUntil('Ready to merge');
    await button('Merge').waitFor();
    await look('run');
  });

  it('has put no token in a file, the panel or a request to the model', async () => {
    const stored = [editor.home, editor.userData, editor.folder]
      .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
    const all = [...stored, await editor.panel.locator('html').innerHTML(), JSON.stringify(anthropic.requests)].join();
    for (const token of [github.token, readOnly]) assert.ok(!all.includes(token));
  });
});
