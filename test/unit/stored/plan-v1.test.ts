import assert from 'node:assert/strict';
import { nextId } from '../../../src/plan/ids';
import { openProjectFolder } from '../../../src/plan/project-folder';
import { tempFolder } from '../../support/temp';
import { usePlanning } from '../plan/setup';
import { storeWith, TEAM } from './fixture';

const SPEC = '# Shop\n\nA cart, after signing in.\n';
const fingerprint = '7059155e-2519-4507-b374-e6c70d4520bc';
const ids = {
  project: 'ffbe95e3-ebcd-4e6e-854b-0b3968af6768',
  signIn: 'db6c1256-2fe2-491d-bb09-f1dc30a40b6b',
  signInAgain: 'b83336fe-7ab8-455a-8b41-7ffd682b0cb4',
  cart: '5a601d4b-9cea-456a-9ae0-e59628620eb6',
  meta: '7ffece17-9057-45df-b498-0de157f22e97',
  label: 'd49a88ca-289c-4090-8977-5785f51c5d91',
  blocking: 'e6c5b557-a3b0-4b77-bc9a-dc8a6ad4b133',
};
const issues = [
  { key: 'sign in', title: 'Sign in', description: 'By email.', priority: 1, blockedBy: [] },
  { key: 'cart', title: 'Basket', description: 'Edited.', priority: 2, category: 'checkout', blockedBy: ['sign in'] },
];
const specs = [{ path: 'spec.txt', fingerprint }];
const interrupted = {
  initialized: false,
  created_at: '2026-12-01T10:00:00.000Z',
  team_id: TEAM,
  project_id: ids.project,
  project_name: 'Shop',
  meta_issue_id: null,
  total_issues: 0,
  notes: 'Planned by Throughline from spec.txt.',
  throughline: { version: 1, specs, unfinished: { fingerprint, issues } },
};
const finished = {
  ...interrupted,
  initialized: true,
  meta_issue_id: ids.meta,
  total_issues: 2,
  throughline: { version: 1, specs },
};

describe('A plan stored in format 1', () => {
  const t = usePlanning();
  const withFile = (file: object) => t.open({ 'spec.txt': SPEC, '.linear_project.json': JSON.stringify(file) });
  beforeEach(() => (t.workspace.teams[0].id = TEAM));

  it('is finished after an interruption, under the same ids', async () => {
    t.workspace.addIssue({
      id: ids.signIn,
      title: 'Renamed',
      project: t.workspace.addProject({ id: ids.project, name: 'Shop' }),
    });
    const folder = withFile(interrupted);
    await folder.plan();

    assert.deepEqual(t.titles(), ['Renamed', 'Basket']);
    const { issues: created, labels, relations } = t.workspace;
    assert.deepEqual(
      [...created, ...labels, ...relations].map(({ id }) => id),
      [ids.signIn, ids.cart, ids.meta, ids.label, ids.blocking],
    );
    assert.equal(nextId(ids.signIn), ids.signInAgain);
    assert.deepEqual(folder.file(), finished);
  });

  it('knows the spec that it has planned', async () => {
    t.workspace.addProject({ id: ids.project, name: 'Shop' });
    assert.ok((await withFile(finished).draft()).isUpToDate);
    assert.equal(t.anthropic.requests.length, 0);
  });

  it('reuses the model’s breakdown, for the same project', async () => {
    const kept = { version: 1, question: 'd6ee0d1e-5605-4ce9-8642-17faeae05958', issues };
    const store = storeWith({ 'breakdowns/3b036b75-c141-4bdd-99bd-0788eca15322.json': kept });
    const folder = { ...openProjectFolder(tempFolder()), path: '/projects/shop' };

    const draft = await t.open(SPEC, { store, folder }).draft();
    assert.deepEqual([draft.issues, draft.basis.projectId], [issues, ids.project]);
    assert.equal(t.anthropic.requests.length, 0);
  });
});
