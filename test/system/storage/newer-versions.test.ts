import assert from 'node:assert/strict';
import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { newHeader } from '../../../src/agent/journal/journal';
import { createJournalStore } from '../../../src/agent/journal/journal-store';
import { createStore } from '../../../src/base/storage/store';
import { createRunStore } from '../../../src/runs/run-store';
import { contentsOf, tempFolder } from '../../support/temp';
import { runRecord } from './records';

const NEWER = /saved by a newer version/;

describe('What a newer version saved', () => {
  const header = newHeader({ system: '', tools: [] });
  const journals = {
    'a higher version': [{ ...header, version: 2 }],
    'an unknown entry': [header, { type: 'checkpoint' }],
    'an unknown ending': [header, { type: 'end', reason: 'handed_over' }],
    'a known entry in a new shape': [header, { type: 'summary', text: ['in', 'parts'] }],
  };
  for (const [name, lines] of Object.entries(journals)) {
    it(`is left alone, in a chat with ${name}`, async () => {
      const text = `${lines.map((line) => `${JSON.stringify(line)}\n`).join('')}{"type":"half`;
      const folder = tempFolder({ [`${header.id}.jsonl`]: text });
      const before = contentsOf(folder);
      for (const action of ['read', 'open', 'remove'] as const)
        await assert.rejects(createJournalStore(folder)[action](header.id), NEWER);
      assert.deepEqual(contentsOf(folder), before);
    });
  }

  const schema = z.object({
    version: z.literal(1),
    state: z.enum(['on', 'off']),
    items: z.array(z.discriminatedUnion('kind', [z.object({ kind: z.literal('known') })])),
  });
  const ours = { version: 1 as const, state: 'on' as const, items: [] };
  const documents = {
    'a higher version': { version: 2, other: true },
    'an unknown state': { ...ours, state: 'paused' },
    'an unknown kind of item': { ...ours, items: [{ kind: 'new' }] },
  };
  for (const [name, document] of Object.entries(documents)) {
    it(`is left alone, and told of once, in a document with ${name}`, async () => {
      const folder = tempFolder({ 'a/b.json': JSON.stringify(document) });
      const before = contentsOf(folder);
      const told: string[] = [];
      const store = createStore(folder, ({ message }) => told.push(message));
      assert.equal(await store.read('a/b', schema), undefined);
      await store.write('a/b', ours);
      await assert.rejects(
        store.update('a/b', schema, () => ours),
        NEWER,
      );
      await store.write('a/c', ours);
      await store.remove('a/b');
      await store.remove('a');
      assert.deepEqual(contentsOf(folder), before);
      assert.equal(told.length, 1);
      assert.match(told[0], NEWER);
    });
  }

  it('keeps a field that it added to a document', async () => {
    const folder = tempFolder({ 'a.json': JSON.stringify({ ...ours, added: 7 }) });
    await createStore(folder).update('a', schema, (it) => ({ ...it!, state: 'off' as const }));
    assert.deepEqual(JSON.parse(readFileSync(join(folder, 'a.json'), 'utf8')), { ...ours, state: 'off', added: 7 });
  });

  it('is left out of the runs, and never saved over', async () => {
    const [known, newer] = [runRecord(), runRecord()];
    const folder = tempFolder({
      [`runs/${known.id}.json`]: JSON.stringify(known),
      [`runs/${newer.id}.json`]: JSON.stringify({ ...newer, step: 'deploy' }),
    });
    const before = contentsOf(folder);
    const told: string[] = [];
    const { runs } = createRunStore(folder, ({ message }) => told.push(message));
    assert.deepEqual(await runs.list(), [known]);
    await assert.rejects(runs.save(newer), NEWER);
    assert.match(told.join(), NEWER);
    assert.deepEqual(contentsOf(folder), before);
  });
});

describe('What is damaged', () => {
  it('is not renamed under the writer of a chat', async () => {
    const folder = tempFolder();
    const journal = await createJournalStore(folder).create(newHeader({ system: '', tools: [] }));
    const { id } = journal.header;
    appendFileSync(join(folder, `${id}.jsonl`), 'not json\n');
    const before = contentsOf(folder);
    for (const action of ['read', 'open'] as const)
      await assert.rejects(createJournalStore(folder)[action](id), /damaged/);
    assert.deepEqual(contentsOf(folder), before);
    await journal.close();
  });

  for (const text of ['{"version":1,"sta', '{"version":1}']) {
    it(`is set aside by the next write of a document, and not by reading: ${text}`, async () => {
      const folder = tempFolder({ 'a.json': text });
      const store = createStore(folder);
      assert.equal(await store.read('a', z.object({ version: z.literal(1), state: z.enum(['on']) })), undefined);
      assert.deepEqual(readdirSync(folder), ['a.json']);
      await store.write('a', { version: 1, state: 'on' });
      const [, aside] = readdirSync(folder).sort();
      assert.equal(readFileSync(join(folder, aside), 'utf8'), text);
    });
  }
});
