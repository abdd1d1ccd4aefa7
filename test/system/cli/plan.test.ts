import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { toolUse } from '../../stand-ins/anthropic';
import { eventually } from '../../support/eventually';
import { assertHarmless, describeOnTerminal, useCli } from './setup';

const META = '[META] Project Progress Tracker';
const feature = (title: string, priority: number) =>
  `<feature><title>${title}</title><description>About ${title} & more</description><priority>${priority}</priority></feature>`;
const specOf = (...features: string[]) =>
  `<project_specification><project_name>Pinboard</project_name>${features.join('\n')}</project_specification>`;
const features = [feature('Login', 1), feature('Boards', 2), feature('Themes', 4)];

function usePlan() {
  const cli = useCli();
  beforeEach(() => {
    cli.workspace.addTeam();
    cli.write({ 'spec.txt': specOf(...features) });
  });
  return { cli, titles: () => cli.workspace.issues.map(({ title }) => title) };
}

describe('throughline plan', () => {
  const { cli, titles } = usePlan();

  it('shows the plan with --dry-run, with no key, and writes nothing', async () => {
    const env = { ANTHROPIC_API_KEY: undefined, LINEAR_API_KEY: undefined };
    const { code, stdout } = await cli.run(['plan', 'spec.txt', '--dry-run', '--yes', '--json'], { env });
    const { issues } = JSON.parse(stdout);
    assert.equal(code, 0);
    assert.deepEqual(
      issues.map(({ title, priority }) => `${title} ${priority}`),
      ['Login 1', 'Boards 2', 'Themes 4'],
    );
    assert.match(issues[0].description, /About Login & more/);
    assert.deepEqual(readdirSync(cli.folder), ['spec.txt']);
  });

  it('creates nothing with no terminal and no --yes', async () => {
    cli.write({ 'spec.txt': specOf(feature('Log\u202ein', 1)) });
    const { code, stdout, stderr } = await cli.run(['plan', 'spec.txt']);
    assert.deepEqual([code, cli.workspace.projects, readdirSync(cli.folder)], [1, [], ['spec.txt']]);
    assert.match(stdout, /^Create “Pinboard” in Engineering with 1 issue\n {2}1 Login \(Urgent\)/);
    assert.match(stderr, /Add --yes/);
    assertHarmless(stdout);
  });

  it('creates the project with --yes, and later only what is new', async () => {
    const first = await cli.run(['plan', 'spec.txt', '--yes', '--json']);
    assert.deepEqual(
      JSON.parse(first.stdout).issues.map(({ identifier, title }) => `${identifier} ${title}`),
      ['ENG-1 Login', 'ENG-2 Boards', 'ENG-3 Themes'],
    );
    assert.match(first.stderr, /Creating issues/);
    assert.equal(JSON.parse(cli.read('.linear_project.json')).project_id, cli.workspace.projects[0].id);

    const same = await cli.run(['plan', 'spec.txt']);
    assert.deepEqual([same.code, same.stdout], [0, 'Nothing to add to “Pinboard”\n']);
    cli.write({ 'spec.txt': specOf(...features, feature('Export', 3)) });
    assert.match(
      (await cli.run(['plan', 'spec.txt', '-y'])).stdout,
      /^Added 1 issue to “Pinboard”\.\n {2}ENG-5 {2}Export/,
    );
    assert.deepEqual(titles(), ['Login', 'Boards', 'Themes', META, 'Export']);
  });

  it('leaves out what the spec marks as done, and says why', async () => {
    cli.write({ 'spec.txt': specOf(features[0], features[1].replace('<feature>', '<feature status="done">')) });
    const { stdout, stderr } = await cli.run(['plan', 'spec.txt', '--yes', '--json']);
    assert.deepEqual(JSON.parse(stdout).unticked, [{ title: 'Boards', reason: 'marked “done”' }]);
    assert.match(stderr, /Unticked: “Boards” \(marked “done”\)/);
    assert.equal((await cli.run(['plan', 'spec.txt', '--yes'])).stdout, 'Nothing to add to “Pinboard”\n');
    assert.deepEqual(titles(), ['Login', META]);
  });

  it('needs to be told which of several teams, where --team outranks LINEAR_TEAM_ID', async () => {
    cli.workspace.addTeam({ key: 'OPS' });
    const unnamed = await cli.run(['plan', 'spec.txt', '--yes']);
    assert.equal(unnamed.code, 2);
    assert.match(unnamed.stderr, /--team or LINEAR_TEAM_ID: ENG, OPS/);
    const env = { LINEAR_TEAM_ID: cli.workspace.teams[0].id };
    assert.match((await cli.run(['plan', 'spec.txt', '--dry-run'], { env })).stdout, /in Engineering/);
    await cli.run(['plan', 'spec.txt', '--yes', '--team', 'ops'], { env });
    assert.equal(cli.workspace.issues[0].identifier, 'OPS-1');
  });

  it('names what is wrong with a missing or empty spec', async () => {
    cli.write({ 'empty.txt': '\n' });
    const [missing, empty] = [await cli.run(['plan', 'nope.txt']), await cli.run(['plan', 'empty.txt'])];
    assert.deepEqual([missing.code, empty.code], [2, 1]);
    assert.match(missing.stderr + empty.stderr, /no spec at nope\.txt[^]*empty\.txt is empty/);
  });

  it('has the model break down prose once, for the preview and the real run', async () => {
    cli.write({ 'spec.md': '# Pinboard\n\nPeople sign in and pin links to boards.\n' });
    cli.anthropic.script(
      toolUse('submit_plan', {
        issues: [{ title: 'Sign in', description: 'A form.', priority: 1, category: 'auth', test_steps: ['Sign in'] }],
      }),
    );
    await cli.run(['plan', 'spec.md', '--dry-run', '--issues', '17', '--model', 'claude-opus-5-6']);
    assert.equal((await cli.run(['plan', 'spec.md', '--yes', '--issues', '17'])).code, 0);
    assert.deepEqual(titles(), ['Sign in', META]);
    assert.deepEqual(
      cli.anthropic.requests.map(({ model }) => model),
      ['claude-opus-5-6'],
    );
    assert.match(cli.told(), /about 17/i);
  });

  it('stops on Ctrl+C, and finishes without duplicates when run again', async function () {
    if (process.platform === 'win32') this.skip();
    const release = cli.linear.hold('issueBatchCreate');
    const { child, ended } = cli.start(['plan', 'spec.txt', '--yes']);
    await eventually(() => cli.workspace.issues.length > 0);
    child.kill('SIGINT');
    const { code, stderr } = await ended;
    assert.equal(code, 1);
    assert.match(stderr, /Stopped\.\nRun the same command again/);
    release();
    assert.equal((await cli.run(['plan', 'spec.txt', '--yes'])).code, 0);
    assert.deepEqual([cli.workspace.projects.length, titles()], [1, ['Login', 'Boards', 'Themes', META]]);
  });
});

describeOnTerminal('throughline plan on a terminal', () => {
  const { cli, titles } = usePlan();

  it('lets the user pick the team, and see, untick and edit issues before anything is written', async () => {
    cli.workspace.addTeam({ key: 'OPS' });
    const terminal = cli.terminal(['plan', 'spec.txt'], { env: { EDITOR: 'sed -i s/Login/Sign-in/' } });
    await terminal.answer('2');
    await terminal.answer('s 3');
    await terminal.sees(/│ About Themes/);
    await terminal.answer('t 2-9');
    await terminal.sees(/numbers from 1 to 3/);
    for (const answer of ['t 2-3', 't 3', 'e 1']) await terminal.answer(answer);
    await terminal.sees(/in OPS with 2 issues\n {2}1 \[x\] Sign-in.*\n {2}2 \[ \] Boards/);
    assert.deepEqual([cli.workspace.projects, readdirSync(cli.folder)], [[], ['spec.txt']]);
    await terminal.answer('y');
    assert.deepEqual([await terminal.exitCode(), titles()], [0, ['Sign-in', 'Themes', META]]);

    const again = cli.terminal(['plan', 'spec.txt']);
    await again.sees(/1 \[ \] Boards.*left out of an earlier plan/);
    for (const answer of ['t 1', 'y']) await again.answer(answer);
    assert.deepEqual([await again.exitCode(), titles().at(-1)], [0, 'Boards']);
  });

  it('creates nothing when cancelled', async () => {
    const terminal = cli.terminal(['plan', 'spec.txt']);
    await terminal.answer('n');
    assert.deepEqual(
      [await terminal.exitCode(), cli.workspace.projects, readdirSync(cli.folder)],
      [1, [], ['spec.txt']],
    );
  });
});
