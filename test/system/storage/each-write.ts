// Run by full-disk.test.ts, with a small disk for the project and another for the home. It makes every kind of write
// again and again, and each time fills the disk that its last argument names just before a later one of them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { newHeader, note } from '../../../src/agent/journal/journal';
import { createJournalStore } from '../../../src/agent/journal/journal-store';
import { describeFailure } from '../../../src/base/failure';
import { dataFolder } from '../../../src/base/storage/files';
import { createStore } from '../../../src/base/storage/store';
import { openProjectFolder } from '../../../src/plan/project-folder';
import { createRunStore } from '../../../src/runs/run-store';
import { accept } from '../../../src/workspace/changes/decisions';
import { proposeMove, proposeRevision, proposeWhole } from '../../../src/workspace/changes/overlay';
import { partsOf } from '../../../src/workspace/changes/review';
import { openStagingArea } from '../../../src/workspace/changes/staging-area';
import { undoTurn } from '../../../src/workspace/changes/undo';
import { createDiskWorkspace } from '../../../src/workspace/disk/workspace';
import { fillDisk } from '../../support/small-disks';
import { contentsOf, writeFiles } from '../../support/temp';
import { runRecord } from './records';

const [projectDisk, fullDisk] = process.argv.slice(2);
const project = join(projectDisk, 'project');
const path = (name: string) => join(project, name);
const text = (word: string, lines = 12) => `${`${word} `.repeat(200)}\n`.repeat(lines);
const roots = [{ name: 'project', path: project }];
const header = newHeader({ system: text('prompt'), tools: [] });
const record = runRecord();

const SOME_ROOM = 8192;

let beforeWrite: ((file: string, isLarge: boolean) => void) | undefined;
function watch(module, name: string, report: (...args) => void) {
  const real = module[name];
  module[name] = (...args) => (report(...args), real(...args));
}
for (const name of ['writeFileSync', 'appendFileSync'])
  watch(fs, name, (file, data) => beforeWrite?.(String(file), data.length > SOME_ROOM));
watch(fs, 'openSync', (file, flags) => flags === 'wx' && beforeWrite?.(file, true));
watch(fs.promises, 'open', (file) => beforeWrite?.(file, true));
watch(fs.promises, 'symlink', (_, file) => beforeWrite?.(file, false));

function begin() {
  for (const folder of [project, dataFolder()]) fs.rmSync(folder, { recursive: true, force: true });
  writeFiles(project, { 'a.txt': text('old'), 'linked.txt': text('old'), 'image.bin': '\0old', swapped: 'plain' });
  fs.linkSync(path('linked.txt'), path('twin.txt'));
  const workspace = createDiskWorkspace({ roots: () => roots, searchWorker: '' });
  const journals = createJournalStore(join(dataFolder(), 'chats'));
  const store = createStore(dataFolder());
  const runs = createRunStore(join(dataFolder(), 'runs'));
  const folder = openProjectFolder(project);
  let journal, area;

  const change = (name: string, propose) => [
    async () => area.put((await propose(path(name))).change),
    async () => {
      const review = await area.review(path(name));
      if (review) await accept(area, path(name), partsOf(review), 1);
    },
  ];
  const edit = (name: string, content: string) => change(name, (file) => proposeRevision(area, file, () => content));
  const put = (name: string, content: string, isLink = false) =>
    change(name, (file) => proposeWhole(area, file, { bytes: Buffer.from(content), mode: 0o755, isLink }));

  const undo = () => undoTurn(area, 1);
  const steps = [
    async () => (area = openStagingArea((journal = await journals.create(header)), workspace)),
    () => journal.append(note(text('note'))),
    ...edit('a.txt', text('edited')),
    ...edit('linked.txt', text('much longer')),
    ...edit('new/deep/b.txt', text('new')),
    ...put('image.bin', `\0${text('binary')}`),
    ...put('new.bin', `\0${text('binary')}`),
    ...put('swapped', 'far/'.repeat(100), true),
    ...change('a.txt', (file) => proposeMove(area, file, path('moved/a.txt'))),
    undo,
    () => folder.save({ project_id: 'first' }),
    () => folder.save({ project_id: text('second') }),
    () => folder.keepSpec({ name: 'spec.txt', text: text('spec') }),
    () => store.write('document', { version: 1, text: text('first') }),
    () => store.update('document', z.looseObject({}), () => ({ version: 1, text: text('second') })),
    async () => (await runs.lock(record.id))!.release(),
    () => runs.runs.save(record),
    () => runs.runs.save({ ...record, remarks: [text('remark')] }),
    () => runs.saveScreenshot(Buffer.from(text('picture')).toString('base64')),
  ];

  /** A journal may have some of a step's entries, and snapshots for them, so long as each is whole. */
  async function checkChat() {
    if (!journal) return assert.deepEqual(await journals.list(), []);
    assert.deepEqual((await journals.read(header.id)).entries, JSON.parse(JSON.stringify(journal.entries)));
    assert.deepEqual(files(openStagingArea(journal, workspace)), files(area));
    const snapshots = join(dataFolder(), 'chats', header.id);
    for (const name of fs.existsSync(snapshots) ? fs.readdirSync(snapshots) : [])
      JSON.parse(fs.readFileSync(join(snapshots, name), 'utf8'));
  }
  return { steps, undo, checkChat, end: () => journal.close() };
}

const files = (area) =>
  area
    .changes()
    .map(({ file }) => file)
    .sort();

function state() {
  const data = Object.entries(fs.existsSync(dataFolder()) ? contentsOf(dataFolder()) : {});
  return { ...contentsOf(project), ...Object.fromEntries(data.filter(([name]) => !name.startsWith('chats/'))) };
}

async function main() {
  const expected = [];
  const reference = begin();
  expected.push(state());
  const writes: boolean[] = [];
  beforeWrite = (file, isLarge) => void (file.startsWith(fullDisk) && writes.push(isLarge));
  for (const step of reference.steps) expected.push((await step(), state()));
  await reference.end();

  let failures = 0;
  for (const [fillAt, isLarge] of writes.entries()) {
    // With some room left, a large write is cut short and not refused.
    for (const freeBytes of isLarge ? [0, SOME_ROOM] : [0]) {
      beforeWrite = undefined;
      const { steps, undo, checkChat, end } = begin();
      let seen = 0;
      let empty: (() => void) | undefined;
      beforeWrite = (file) => {
        if (file.startsWith(fullDisk) && seen++ === fillAt) empty = fillDisk(fullDisk, freeBytes);
      };
      for (const [index, step] of steps.entries()) {
        const where = `step ${index}, with ${freeBytes} bytes free from write ${fillAt}`;
        const [before, after] = expected.slice(index);
        const error = await (async () => void (await step()))().catch((error) => error);
        if (error) {
          failures++;
          const { message } = describeFailure(error);
          assert.match(message, new RegExp(`${fullDisk}/\\S+ could not be written: the disk is full`), where);
          const now = state();
          // Undo takes back one file after another, and may stop between two.
          const history = step === undo ? expected : /could not record/.test(message) ? [after] : [before];
          for (const name of Object.keys({ ...before, ...now })) {
            const isWhole = history.some((it) => it[name] === now[name]);
            assert.ok(isWhole, `${name} is not as it should be after ${where}: ${message}`);
          }
          await checkChat();
          empty!();
          empty = undefined;
          await step();
        }
        if (error || empty) assert.deepEqual(state(), after, where);
        if (error) break;
      }
      await checkChat();
      empty?.();
      await end();
    }
  }
  console.log(JSON.stringify({ writes: writes.length, failures }));
}

main().catch((error) => {
  console.error(String(error.stack).slice(0, 2000));
  process.exit(1);
});
