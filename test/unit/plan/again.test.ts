import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { writeFiles } from '../../support/temp';
import { feature, proposed, spec, submit, usePlanning } from './setup';

describe('Planning again', () => {
  const t = usePlanning();
  const unsaved = (...features: string[]) => ({ spec: { name: 'app_spec.txt', text: spec(...features) } });
  const specsIn = ({ path }) => readdirSync(path).filter((name) => name.startsWith('app_spec'));

  it('keeps a feature unticked through later plans, until the user ticks it', async () => {
    const folder = t.open(spec(feature('A'), feature('B')));
    const first = await folder.draft();
    await folder.create(first, first.issues.slice(0, 1));
    assert.equal(await folder.plan(), undefined);

    writeFiles(folder.path, { 'spec.txt': spec(feature('A'), feature('B'), feature('C', { depends_on: 'B' })) });
    assert.match((await folder.draft()).remarks.join(), /“B” \(left out of an earlier plan\).*“C” waits for “B”/);
    await folder.plan();
    assert.deepEqual(t.titles(), ['A', 'C']);

    const last = await folder.draft();
    await folder.create(last, last.issues);
    assert.deepEqual([t.titles(), folder.file().throughline.unticked], [['A', 'C', 'B'], undefined]);
  });

  it('ticks a feature once the spec no longer rules it out', async () => {
    const folder = t.open(spec(feature('A'), feature('B', { status: 'deferred' })));
    await folder.plan();
    assert.deepEqual(t.titles(), ['A']);
    writeFiles(folder.path, { 'spec.txt': spec(feature('A'), feature('B')) });
    await folder.plan();
    assert.deepEqual(t.titles(), ['A', 'B']);
  });

  it('tells the model what was unticked, and keeps that unticked', async () => {
    const folder = t.open('People pay, and get a receipt.');
    t.anthropic.script(
      submit([proposed('Pay'), proposed('Receipt')]),
      submit(['Receipt', 'Refund'].map((it) => proposed(it))),
    );
    const first = await folder.draft();
    await folder.create(first, first.issues.slice(0, 1));
    writeFiles(folder.path, { 'spec.txt': 'People pay, and get a receipt or a refund.' });
    await folder.plan();
    assert.match(JSON.stringify(t.anthropic.requests[1].messages), /declined_issues>\\n- Receipt/);
    assert.deepEqual(t.titles(), ['Pay', 'Refund']);
  });

  it('keeps one file for an unsaved spec as it is edited, and another for a different spec', async () => {
    const folder = t.open({});
    const versions = [['A'], ['A', 'B'], ['B', 'C', 'D']].map((titles) => unsaved(...titles.map((it) => feature(it))));
    for (const version of versions) await folder.plan(version);
    assert.deepEqual([specsIn(folder), folder.read('app_spec.txt')], [['app_spec.txt'], versions[2].spec.text]);

    await folder.plan(unsaved(feature('Other')));
    assert.deepEqual([specsIn(folder).length, folder.read('app_spec.txt')], [2, versions[2].spec.text]);
  });

  it('never replaces a copy that the user has edited', async () => {
    const folder = t.open({});
    await folder.plan(unsaved(feature('A')));
    const edited = spec(feature('A', { description: 'My notes' }));
    writeFiles(folder.path, { 'app_spec.txt': edited });
    await folder.plan(unsaved(feature('A'), feature('B')));
    assert.deepEqual([specsIn(folder).length, folder.read('app_spec.txt')], [2, edited]);
  });
});
