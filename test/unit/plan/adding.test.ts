import assert from 'node:assert/strict';
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { META_TITLE } from '../../../src/linear/project';
import { readSpec } from '../../../src/plan/project-folder';
import { additionNote } from '../../../src/plan/records';
import { tempFolder, writeFiles } from '../../support/temp';
import { assertFails } from '../linear/client/setup';
import { feature, spec, usePlanning } from './setup';

const FILE = '.linear_project.json';
const FIRST = spec(feature('Résumé upload', { description: 'Old words' }), feature('Search'));

describe('Adding features to a project', () => {
  const t = usePlanning();

  async function planned() {
    const folder = t.open(FIRST);
    await folder.plan();
    t.linear.requests.length = 0;
    return folder;
  }

  it('adds only new titles from an edited spec, rewrites nothing, and notes it on the META issue', async () => {
    const folder = await planned();
    const before = folder.file();
    const edited = spec(
      feature(' resume  UPLOAD. ', { description: 'New words' }),
      feature('Share', { depends_on: 'Search' }),
    );
    writeFiles(folder.path, { 'spec.txt': edited.replace('Shop', 'Renamed') });
    assert.deepEqual((await folder.draft()).remarks, ['1 feature is in the project already.']);
    await folder.plan();

    assert.deepEqual([t.titles(), t.relations()], [['Résumé upload', 'Search', 'Share'], ['Search blocks Share']]);
    assert.deepEqual(
      t.mutations().map(({ field }) => field),
      ['issueBatchCreate', 'issueRelationCreate', 'commentCreate'],
    );
    assert.deepEqual(
      t.metas()[0].comments.map(({ body }) => body),
      ['### Added 1 feature from `spec.txt`\n\n- ENG-4 Share'],
    );
    assert.deepEqual({ ...folder.file(), throughline: 0 }, { ...before, total_issues: 3, throughline: 0 });
  });

  it('keeps a title as text in that comment', () => {
    assert.match(additionNote('a.md', [{ identifier: 'ENG-1', title: '![x](y)' }]), /- ENG-1 !\\\[x\\\]/);
  });

  it('has nothing to do for a spec that has not changed', async () => {
    const folder = await planned();
    assert.equal((await folder.draft()).isUpToDate, true);
    assert.deepEqual(t.mutations(), []);
  });

  it('keeps a copy of an outside spec, over no other file', async () => {
    const folder = await planned();
    const text = spec(feature('Share'), feature('Print'));
    const outside = await readSpec(join(tempFolder({ 'spec.txt': text }), 'spec.txt'));
    const draft = await folder.draft({ spec: outside });
    await folder.create(draft, draft.issues.slice(0, 1));
    await folder.plan({ spec: outside });
    assert.deepEqual(readdirSync(folder.path).sort(), [FILE, 'spec-2.txt', 'spec.txt']);
    assert.deepEqual([folder.read('spec.txt'), folder.read('spec-2.txt')], [FIRST, text]);
    assert.deepEqual(
      folder.file().throughline.specs.map(({ path }) => path),
      ['spec.txt', 'spec-2.txt'],
    );
  });

  it('knows an issue that was renamed, archived or moved out of the project', async () => {
    const folder = t.open(spec(feature('A'), feature('B'), feature('C')));
    await folder.plan();
    t.workspace.updateIssue(t.issue('A'), { title: 'Better name' });
    t.workspace.archiveIssue(t.issue('B'));
    t.workspace.updateIssue(t.issue('C'), { project: null });
    assert.equal((await folder.draft()).isUpToDate, true);
  });

  it('offers a deleted issue again, and creates it once', async () => {
    const folder = await planned();
    t.workspace.trashIssue(t.issue('Search'));
    t.workspace.purgeIssue(t.issue('Résumé upload'));
    t.workspace.purgeIssue(t.metas()[0]);
    await folder.plan();
    t.workspace.updateIssue(t.issue('Search'), { title: 'Find' });
    assert.equal(await folder.plan(), undefined);
    assert.deepEqual(
      [t.titles(), [folder.file().meta_issue_id]],
      [['Résumé upload', 'Find'], t.metas().map(({ id }) => id)],
    );
  });

  it('keeps to the project’s team when another is named', async () => {
    const folder = await planned();
    t.workspace.addTeam({ key: 'DES' });
    const draft = await folder.draft({ team: 'DES', spec: { name: 'more.txt', text: feature('Share') } });
    assert.deepEqual(
      [draft.team?.key, draft.remarks],
      ['ENG', ['This folder’s project belongs to Engineering, so the issues go there.']],
    );
  });

  function harnessProject() {
    const project = t.workspace.addProject({ name: 'Shop' });
    t.workspace.addIssue({ title: 'Search', project, state: 'Done' });
    const meta = t.workspace.addIssue({ title: META_TITLE, project });
    const file = {
      version: '1.0.0',
      initialized: true,
      created_at: '2025-12-01 10:00',
      team_id: t.workspace.teams[0].id,
      project_id: project.id,
      project_name: 'Shop',
      meta_issue_id: meta.id,
      total_issues: 1,
      notes: { session: 1 },
      issue_ids: ['ENG-1'],
    };
    return { project, meta, file };
  }

  const forms: Record<string, (meta) => object> = {
    'as it is': () => ({}),
    'that names the META issue by identifier and the team by key': (meta) => ({
      meta_issue_id: meta.identifier,
      team_id: 'ENG',
    }),
  };
  for (const [name, changes] of Object.entries(forms)) {
    it(`adopts a file of the Python harness ${name}, and keeps its fields`, async () => {
      const { project, meta, file } = harnessProject();
      const written = { ...file, ...changes(meta) };
      const folder = t.open({
        'spec.txt': FIRST,
        [FILE]: `\ufeff${JSON.stringify(written, null, 4).replaceAll('\n', '\r\n')}`,
      });
      await folder.plan();
      assert.deepEqual([t.workspace.projects, t.metas(), t.titles()], [[project], [meta], ['Search', 'Résumé upload']]);
      assert.equal(meta.comments.length, 1);
      const { throughline, ...kept } = folder.file();
      assert.deepEqual(Object.entries(kept), Object.entries({ ...written, total_issues: 2 }));
      assert.equal(throughline.version, 1);
    });
  }

  it('finds the META issue by its title when the file does not name it', async () => {
    const { meta, file } = harnessProject();
    const folder = t.open({ 'spec.txt': FIRST, [FILE]: JSON.stringify({ project_id: file.project_id }) });
    await folder.plan();
    assert.deepEqual([t.metas(), folder.file().meta_issue_id], [[meta], meta.id]);
  });

  const damaged: [string, RegExp][] = [
    ['', /it is empty/],
    ['{"initialized": true, "project_id": "ab', /not valid JSON/],
    ['<<<<<<< HEAD\n{}', /not valid JSON/],
    ['[]', /not hold a JSON object/],
    ['null', /not hold a JSON object/],
    ['{"initialized": false}', /project_id is missing/],
    ['{"project_id": " "}', /project_id is missing/],
    ['{"project_id": "a", "throughline": {"version": 1}}', /throughline.specs/],
    ['{"project_id": "a", "throughline": {"version": 2}}', /newer Throughline/],
  ];
  it('stops at a damaged file, leaves it as it is, and creates no second project', async () => {
    for (const [content, cause] of damaged) {
      const folder = t.open({ 'spec.txt': FIRST, [FILE]: content });
      await assertFails(folder.plan(), 'refused', cause);
      assert.equal(folder.read(FILE), content);
    }
    const linked = t.open(FIRST);
    symlinkSync(join(tempFolder(), 'elsewhere.json'), join(linked.path, FILE));
    await assertFails(linked.plan(), 'refused', /is a link/);
    assert.deepEqual(t.linear.requests, []);
  });

  it('stops when the file’s project is deleted or out of sight', async () => {
    const folder = await planned();
    t.workspace.projects[0].trashed = true;
    await assertFails(folder.plan(), 'not_found', /has been deleted/);
    t.workspace.projects.length = 0;
    await assertFails(folder.plan(), 'not_found', /not in this Linear workspace/);
    assert.deepEqual(t.mutations(), []);
  });

  it('refuses a preview that another plan has overtaken with a project of its own', async () => {
    const folder = t.open(FIRST);
    const stale = await folder.draft();
    await folder.plan({ spec: { name: 'other.txt', text: feature('Other') } });
    await assertFails(folder.create(stale), 'conflict', /changed while the preview was open/);
    assert.equal(t.workspace.projects.length, 1);
  });
});
