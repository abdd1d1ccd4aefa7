import assert from 'node:assert/strict';
import type { Fault } from '../../stand-ins/linear';
import { writeFiles } from '../../support/temp';
import { assertFails, until } from '../linear/client/setup';
import { feature, proposed, spec, submit, usePlanning } from './setup';

const TITLES = ['A', 'B', 'C', 'D', 'E'];
const RELATIONS = ['A blocks B', 'B blocks C', 'C blocks D', 'D blocks E'];
const features = TITLES.map((title, i) =>
  feature(title, { category: `area ${i % 2}`, depends_on: TITLES[i - 1] ?? '' }),
);

describe('An interrupted plan', () => {
  const t = usePlanning();

  /** Each gives a folder that is ready to plan, and how many notes the META issue should end with. */
  const situations = {
    'a tagged spec': async () => ({ folder: t.open(spec(...features)), notes: 0 }),
    async 'a spec that the model words differently each time'() {
      t.anthropic.reset();
      t.anthropic.script(
        submit(TITLES.map((title, i) => proposed(title, { blocked_by: TITLES.slice(Math.max(i - 1, 0), i) }))),
      );
      t.anthropic.respondWith(() => submit([proposed('The same in other words')]));
      return { folder: t.open('# Shop\n\nIt sells things.'), notes: 0 };
    },
    async 'an addition'() {
      const folder = t.open(spec(features[0]));
      await folder.plan();
      writeFiles(folder.path, { 'spec.txt': spec(...features) });
      return { folder, notes: 1 };
    },
  };

  // Going offline for good leaves what a kill leaves: the plan tidies nothing up on its way out.
  const faults: Fault[] = ['drop-reply-and-go-offline', 'drop-reply', 'drop-request-and-go-offline'];
  for (const [name, arrange] of Object.entries(situations)) {
    for (const fault of name === 'a tagged spec' ? faults : faults.slice(0, 1)) {
      it(`ends with everything once, for ${name}, after ${fault} at each request in turn`, async () => {
        let after = 0;
        for (; ; after++) {
          t.linear.reset();
          t.workspace.addTeam();
          const { folder, notes } = await arrange();
          t.linear.requests.length = 0;
          t.linear.failNext(fault, { after });
          const failure = await folder.plan().then(
            () => undefined,
            (error) => error.info?.kind ?? error,
          );
          if (t.linear.requests.length <= after) break;
          assert.equal(failure, fault === 'drop-reply' ? undefined : 'offline', `request ${after}`);

          t.linear.goOnline();
          await folder.plan();
          const { initialized, project_id, meta_issue_id, total_issues, throughline } = folder.file();
          const ids = (list: { id: string }[]) => list.map(({ id }) => id);
          assert.deepEqual(
            [ids(t.workspace.projects), ids(t.metas()), t.titles(), t.relations(), t.workspace.comments.length],
            [[project_id], [meta_issue_id], TITLES, RELATIONS, notes],
            `request ${after}`,
          );
          assert.deepEqual([initialized, total_issues, throughline.unfinished], [true, 5, undefined]);
          assert.ok(TITLES.every((title) => t.issue(title).labels.length === 1));
        }
        assert.ok(after >= 9, `only ${after} requests`);
      });
    }
  }

  it('resumes the list as it was confirmed, on another machine and without the model', async () => {
    t.anthropic.script(submit(TITLES.map((title) => proposed(title))));
    const folder = t.open('It sells things.');
    const draft = await folder.draft();
    t.linear.failNext('unauthorized', { on: 'issueBatchCreate' });
    await assertFails(folder.create(draft, [{ ...draft.issues[0], title: 'Edited' }, draft.issues[3]]), 'unauthorized');

    const clone = t.open({
      'spec.txt': 'It sells things.',
      '.linear_project.json': folder.read('.linear_project.json'),
    });
    assert.match((await clone.draft()).remarks[0], /interrupted plan, which had created 0 of 2 issues/);
    await clone.plan();
    assert.deepEqual([t.titles(), t.anthropic.requests.length], [['Edited', 'D'], 1]);
  });

  it('stays one project when the spec is edited before the second try', async () => {
    const folder = t.open(spec(...features.slice(0, 3)));
    t.linear.failNext('drop-reply-and-go-offline', { on: 'projectCreate' });
    await assertFails(folder.plan(), 'offline');
    t.linear.goOnline();
    writeFiles(folder.path, { 'spec.txt': spec(...features).replace('Shop', 'Store') });
    await folder.plan();
    assert.deepEqual(
      [t.workspace.projects.length, t.metas().length, t.titles(), t.relations()],
      [1, 1, TITLES, RELATIONS],
    );
  });

  it('stops between batches when told to, and goes on from there', async () => {
    const folder = t.open(spec(...Array.from({ length: 60 }, (_, i) => feature(`Part ${i}`))));
    const stop = new AbortController();
    const release = t.linear.hold('issueBatchCreate');
    const creating = folder.draft().then((draft) => folder.create(draft, draft.issues, stop.signal));
    await until(() => t.titles().length === 50);
    stop.abort();
    await assert.rejects(creating, { name: 'AbortError' });
    release();
    assert.equal((await folder.draft()).issues.length, 10);
    assert.equal((await folder.plan())!.issues.length, 60);
    assert.deepEqual([new Set(t.titles()).size, t.workspace.issues.length], [60, 61]);
  });

  it('adds the relations that are missing from a request that landed in part', async () => {
    const folder = t.open(spec(...features));
    t.linear.failNext('drop-reply-and-go-offline', { on: 'issueRelationCreate' });
    await assertFails(folder.plan(), 'offline');
    for (const { id } of t.workspace.relations.splice(2)) t.workspace.usedIds.delete(id);
    t.linear.goOnline();
    await folder.plan();
    assert.deepEqual(t.relations(), RELATIONS);
  });
});
