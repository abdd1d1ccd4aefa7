import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { newHeader, note } from '../../../src/agent/journal/journal';
import { createRunStore } from '../../../src/runs/run-store';
import { tempFolder } from '../../support/temp';

describe('Following an issue’s journal', () => {
  it('gives each entry once, also across a crash that tore a line', async () => {
    const folder = tempFolder();
    const store = createRunStore(folder);
    const header = newHeader({ system: '', tools: [] });
    const newEntries = store.journals.follow(header.id);
    const labels = async () => (await newEntries()).map(({ label }) => label);
    assert.deepEqual(await labels(), []);

    const journal = await store.journals.create(header);
    for (const label of ['Crème', 'brûlée']) journal.append(note('', { label }));
    await journal.close();
    appendFileSync(join(folder, 'journals', `${header.id}.jsonl`), '{"type":"no');
    assert.deepEqual([await labels(), await labels()], [['Crème', 'brûlée'], []]);

    const resumed = await store.journals.open(header.id);
    resumed.append(note('', { label: 'Resumed' }));
    await resumed.close();
    assert.deepEqual(await labels(), ['Resumed']);
  });
});
