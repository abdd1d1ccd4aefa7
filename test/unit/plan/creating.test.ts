import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { Failure } from '../../../src/base/failure';
import { createdSummary, planHeadline } from '../../../src/plan/text';
import { assertFails, times } from '../linear/client/setup';
import { feature, spec, usePlanning } from './setup';

const SHOP = spec(
  feature('Login', { description: 'By email.', priority: 1, category: 'Auth', test_steps: '1. Sign in' }),
  feature('Cart', { priority: 2, category: 'shop', depends_on: 'Login' }),
  feature('Pay', { priority: 4, category: 'Shop', depends_on: 'Cart' }),
);

describe('Planning a project', () => {
  const t = usePlanning();

  it('writes nothing to Linear or the folder before the list is confirmed', async () => {
    const folder = t.open(SHOP);
    const draft = await folder.draft();
    assert.equal(planHeadline(draft), 'Create “Shop” in Engineering with 3 issues');
    assert.deepEqual([t.mutations(), readdirSync(folder.path)], [[], ['spec.txt']]);
  });

  it('creates the project, its issues, labels, relations and META issue, with no model call', async () => {
    const folder = t.open(SHOP);
    assert.equal(createdSummary((await folder.plan())!), 'Created “Shop” with 3 issues.');

    const [project] = t.workspace.projects;
    assert.deepEqual(
      [project.name, project.description, project.content],
      ['Shop', 'Sells things.', `\`\`\`xml\n${SHOP}\n\`\`\``],
    );
    assert.deepEqual(
      t.workspace.issues.map((it) => [it.title, it.priority, it.labels.map(({ name }) => name), it.project]),
      [
        ['Login', 1, ['Auth'], project],
        ['Cart', 2, ['shop'], project],
        ['Pay', 4, ['shop'], project],
        ['[META] Project Progress Tracker', 0, [], project],
      ],
    );
    assert.match(
      t.issue('Login').description!,
      /^By email\.\n\n## Test steps\n\n1\. Sign in\n\n## Acceptance criteria\n/,
    );
    assert.deepEqual(t.relations(), ['Cart blocks Pay', 'Login blocks Cart']);
    assert.deepEqual([t.anthropic.requests, t.workspace.comments], [[], []]);

    const { created_at, throughline, ...file } = folder.file();
    assert.deepEqual(file, {
      initialized: true,
      team_id: t.workspace.teams[0].id,
      project_id: project.id,
      project_name: 'Shop',
      meta_issue_id: t.metas()[0].id,
      total_issues: 3,
      notes: 'Planned by Throughline from spec.txt.',
    });
    assert.ok(Date.parse(created_at) > 0);
    assert.deepEqual(
      [throughline.version, throughline.specs[0].path, throughline.unfinished],
      [1, 'spec.txt', undefined],
    );
  });

  it('creates issues unstarted in a team whose default state is Triage', async () => {
    const states = [
      { name: 'Triage', type: 'triage' },
      { name: 'Later', type: 'unstarted', position: 9 },
      { name: 'À faire', type: 'unstarted' },
    ];
    t.workspace.addTeam({ key: 'OPS', states });
    await t.open(SHOP).plan({ team: 'OPS' });
    assert.deepEqual(
      t.workspace.issues.map(({ state }) => state.name),
      times(4, () => 'À faire'),
    );
  });

  it('creates only what is ticked, as edited, and keeps the order across a gap', async () => {
    const folder = t.open(SHOP);
    const draft = await folder.draft();
    const [login, , pay] = draft.issues;
    await assertFails(folder.create(draft, []), 'refused', /at least one/);
    await folder.create(draft, [{ ...login, title: 'Sign in', priority: 3 }, pay]);
    assert.deepEqual(
      [t.titles(), t.issue('Sign in').priority, t.relations()],
      [['Sign in', 'Pay'], 3, ['Sign in blocks Pay']],
    );
    assert.deepEqual(
      (await folder.draft()).issues.map(({ title }) => title),
      ['Cart'],
    );
  });

  it('gives two features of one title an issue each, once', async () => {
    const folder = t.open(spec(feature('Export', { description: 'CSV' }), feature('export', { description: 'PDF' })));
    assert.match((await folder.draft()).remarks.join(), /More than one feature/);
    await folder.plan();
    assert.equal(await folder.plan(), undefined);
    assert.deepEqual(t.titles(), ['Export', 'export']);
  });

  const large = (count: number) =>
    spec(
      ...times(count, (i) => feature(`Part ${i}`, { category: `area ${i % 7}`, depends_on: i ? `Part ${i - 1}` : '' })),
    );

  it('takes a handful of requests for fifty issues, and shows progress', async () => {
    const folder = t.open(large(50));
    await folder.plan();
    assert.deepEqual([t.titles().length, t.relations().length, t.workspace.labels.length], [50, 49, 7]);
    assert.deepEqual([t.mutations().length, t.linear.requests.length], [5, 10]);
    assert.deepEqual(
      folder.progress.flatMap(({ done }) => done ?? []),
      [0, 50, 51],
    );
  });

  it('plans 500 features with two more requests for every fifty', async () => {
    const folder = t.open(large(500));
    await folder.plan();
    assert.deepEqual(
      t.titles(),
      times(500, (i) => `Part ${i}`),
    );
    assert.deepEqual([t.relations().length, t.linear.requests.length], [499, 10 + 9 * 2]);
    assert.equal(await folder.plan(), undefined);
  });

  it('uses the team that is named, by id, key or name, and otherwise asks', async () => {
    const design = t.workspace.addTeam({ key: 'DES', name: 'Design', members: [] });
    const folder = t.open(SHOP);
    for (const team of [design.id, ' des ', 'design']) assert.equal((await folder.draft({ team })).team?.id, design.id);
    await assertFails(folder.draft({ team: 'NOPE' }), 'not_found', /no team “NOPE”\. Use one of: DES, ENG/);
    await folder.plan({
      async pickTeam(teams) {
        assert.deepEqual(
          teams.map(({ key }) => key),
          ['ENG', 'DES'],
        );
        return teams[1];
      },
    });
    assert.equal(t.issue('Login').team, design);
  });

  it('shows a dry run with no team chosen, and with no Linear key', async () => {
    t.workspace.addTeam({ key: 'DES' });
    const tracker = () => Promise.reject(new Failure('not_connected', 'No key.'));
    for (const folder of [t.open(SHOP), t.open(SHOP, { tracker })]) {
      assert.equal(planHeadline(await folder.draft({ dryRun: true })), 'Create “Shop” with 3 issues');
    }
    await assertFails(t.open(SHOP, { tracker }).draft(), 'not_connected');
  });

  it('reuses a label in any letter case, but not another team’s', async () => {
    const shared = t.workspace.addLabel({ name: 'SHOP' });
    const foreign = t.workspace.addLabel({ name: 'Auth', team: t.workspace.addTeam({ key: 'DES' }) });
    await t.open(SHOP).plan({ team: 'ENG' });
    assert.deepEqual(t.issue('Cart').labels, [shared]);
    assert.notEqual(t.issue('Login').labels[0], foreign);
    assert.equal(t.issue('Login').labels[0].name, 'Auth');
  });

  it('goes on without a label that Linear refuses, and says so', async () => {
    t.workspace.addLabel({ name: 'Auth', isGroup: true });
    const { remarks } = (await t.open(SHOP).plan())!;
    assert.match(remarks.join('\n'), /^The label “Auth” was left off[^\n]*$/);
    assert.deepEqual([t.issue('Login').labels, t.issue('Pay').labels.length], [[], 1]);

    t.workspace.mayCreateLabels = false;
    assert.match((await t.open(spec(feature('Other', { category: 'new' }))).plan())!.remarks[0], /Only admins/);
  });

  it('shortens the project’s content if Linear will not take it whole', async () => {
    t.workspace.maxProjectContent = 60_000;
    const { remarks } = (await t.open(spec(feature('A'), 'word '.repeat(20_000))).plan())!;
    assert.match(remarks[0], /holds only its start/);
    assert.deepEqual([t.workspace.projects.length, t.titles()], [1, ['A']]);
  });

  it('waits out a rate limit in sight of the user', async () => {
    t.linear.failNext('rate-limit-400', { on: 'issueBatchCreate', retryAfter: 1 });
    const folder = t.open(SHOP);
    await folder.plan();
    assert.ok(folder.progress.some(({ text }) => /rate limit/.test(text)));
    assert.equal(t.titles().length, 3);
  });

  it('keeps secrets out of Linear and the project file, and refuses a file of them as a spec', async () => {
    const canary = 'canary-9f3b7c1d2e';
    const text = spec(feature(`Use ${canary}`, { description: canary, category: canary }));
    const folder = t.open({ 'spec.txt': text, '.env.prod': `TOKEN=${canary}\n` });
    const draft = await folder.draft();
    t.linear.failNext('unauthorized', { on: 'issueBatchCreate' });
    await assertFails(folder.create(draft, [{ ...draft.issues[0], description: `Typed ${canary}` }]), 'unauthorized');
    assert.match(folder.read('.linear_project.json'), /Typed \[redacted:TOKEN\]/);
    assert.ok(!folder.read('.linear_project.json').includes('9f3b7c1d2e'));
    await folder.plan();
    assert.ok(!JSON.stringify(t.linear.requests).includes(canary));
    await assertFails(folder.draft({ spec: { name: '.env.prod', text: 'TOKEN=x' } }), 'refused', /secrets/);
  });

  it('keeps projects of one name apart, unless team and spec are the same too', async () => {
    t.workspace.addTeam({ key: 'DES' });
    await t.open(SHOP).plan({ team: 'ENG' });
    await t.open(SHOP).plan({ team: 'DES' });
    await t.open(spec(feature('Login'))).plan({ team: 'ENG' });
    assert.deepEqual([t.workspace.projects.length, t.titles().length], [3, 7]);

    const clone = t.open(SHOP.replaceAll('\n', '\r\n'));
    const draft = await clone.draft({ team: 'ENG' });
    assert.match(draft.remarks[0], /this folder joins that project/);
    await clone.create(draft);
    assert.deepEqual(
      [clone.file().project_id, clone.file().total_issues, t.titles().length],
      [t.workspace.projects[0].id, 3, 7],
    );
  });

  it('makes one project when two clones plan at the same moment', async () => {
    const clones = [t.open(SHOP), t.open(SHOP)];
    const drafts = await Promise.all(clones.map((clone) => clone.draft()));
    await Promise.all(clones.map((clone, index) => clone.create(drafts[index], drafts[index].issues.slice(index))));
    assert.deepEqual(
      [t.workspace.projects.length, t.metas().length, t.titles().sort()],
      [1, 1, ['Cart', 'Login', 'Pay']],
    );
    assert.deepEqual(t.relations(), ['Cart blocks Pay', 'Login blocks Cart']);
  });

  for (const how of ['in the trash', 'gone for good']) {
    it(`starts anew without a project file when the earlier project is ${how}`, async () => {
      await t.open(SHOP).plan();
      if (how === 'in the trash') t.workspace.projects[0].trashed = true;
      else t.workspace.projects.length = 0;
      const folder = t.open(SHOP);
      const { project, issues } = (await folder.plan())!;
      assert.deepEqual([folder.file().project_id, t.workspace.projects.at(-1)!.id], [project.id, project.id]);
      assert.deepEqual(
        issues.map(({ identifier }) => identifier),
        ['ENG-5', 'ENG-6', 'ENG-7'],
      );
    });
  }
});
