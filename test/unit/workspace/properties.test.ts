import fc from 'fast-check';
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createMemoryJournal, newHeader } from '../../../src/agent/journal/journal';
import { accept, reject } from '../../../src/workspace/changes/decisions';
import { proposeRevision } from '../../../src/workspace/changes/overlay';
import { partsOf } from '../../../src/workspace/changes/review';
import { openStagingArea } from '../../../src/workspace/changes/staging-area';
import { undoTurn } from '../../../src/workspace/changes/undo';
import { createDiskWorkspace } from '../../../src/workspace/disk/workspace';
import { tempFolder } from '../../support/temp';

const SETTINGS = { seed: 20_261_231, numRuns: 80 };

const encoders = {
  utf8: (text) => Buffer.from(text),
  utf8bom: (text) => Buffer.from(`\ufeff${text}`),
  utf16le: (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  utf16be: (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
};
const encoder = fc.constantFrom(...Object.values(encoders));
const ending = fc.constantFrom('\n', '\r\n', '\r');
const lf = (text) => text.replace(/\r\n?/g, '\n');

/** Text with many repeated and empty lines, which is where diffs are ambiguous. */
const repetitive = fc
  .tuple(
    fc.array(fc.tuple(fc.constantFrom('', 'a', 'b', '}', 'é😀'), ending), { maxLength: 14 }),
    fc.constantFrom('', 'a', 'z'),
  )
  .map(([lines, last]) => lines.flat().join('') + last);

describe('Whatever the file and the proposal', () => {
  let folder, file, workspace;
  before(() => {
    folder = tempFolder();
    file = join(folder, 'f');
    workspace = createDiskWorkspace({ roots: () => [{ name: 'folder', path: folder }], searchWorker: '' });
  });

  async function stage(bytes, proposal) {
    writeFileSync(file, bytes);
    const area = openStagingArea(createMemoryJournal(newHeader({ system: '', tools: [] })), workspace);
    const { change } = await proposeRevision(area, file, () => proposal).catch(async (error) => {
      // The one edit that cannot be made exactly puts a lone CR in front of an empty LF line.
      assert.match(error.message, /mixes CR and LF/);
      assert.match((await workspace.read(file)).text, /^(?=[^]*\r(?!\n))(?=([^]*[^\r])?\n)/);
      fc.pre(false);
    });
    area.put(change);
    return area;
  }

  it('any subset of hunks, decided in any order among the user’s own edits, gives exactly the expected bytes', async () => {
    // Each block is an anchor, a line that only the user may change, and a stretch that the agent replaces.
    const block = fc.record({
      ending,
      anchorEnding: ending,
      sizes: fc.tuple(fc.nat(2), fc.nat(3)).filter(([removed, added]) => removed + added > 0),
      isAccepted: fc.boolean(),
      userEdits: fc.boolean(),
      order: fc.nat(),
    });
    await fc.assert(
      fc.asyncProperty(fc.array(block, { minLength: 1, maxLength: 6 }), encoder, async (blocks, encode) => {
        const render = (isNew, withUser) =>
          blocks
            .map((it, n) => {
              const stretch = Array.from(
                { length: it.sizes[isNew(it) ? 1 : 0] },
                (_, k) => `${isNew(it) ? 'new' : 'old'} ${n}.${k}${it.ending}`,
              );
              const own = withUser && it.userEdits ? `mine ${n}${it.ending}mine too ${n}` : `user ${n}`;
              return `anchor ${n}${it.anchorEnding}${own}${it.ending}${stretch.join('')}`;
            })
            .join('') + 'end';
        const area = await stage(encode(render(() => false, false)), lf(render(() => true, false)));
        const ids = partsOf(await area.review(file));
        writeFileSync(file, encode(render(() => false, true)));

        for (const [n, it] of [...blocks.entries()].sort(([, a], [, b]) => a.order - b.order)) {
          await (it.isAccepted ? accept(area, file, [ids[n]], 1) : reject(area, file, [ids[n]]));
        }
        assert.deepEqual(readFileSync(file), encode(render((it) => it.isAccepted, true)));
        assert.deepEqual(area.changes(), []);
      }),
      SETTINGS,
    );
  });

  it('accepting every hunk in any order gives the proposal', async () => {
    await fc.assert(
      fc.asyncProperty(repetitive, repetitive, fc.infiniteStream(fc.nat()), async (before, after, picks) => {
        const area = await stage(before, lf(after));
        for (let review; (review = await area.review(file));) {
          const parts = partsOf(review, false);
          await accept(area, file, [parts[picks.next().value % parts.length]], 1);
          assert.ok(parts.length > 0, 'A hunk went out of date with no edit by the user');
        }
        assert.equal(lf(readFileSync(file, 'utf8')), lf(after));
      }),
      { ...SETTINGS, numRuns: 150 },
    );
  });

  it('accept then undo is the identity', async () => {
    const proposal = fc.option(repetitive, { nil: undefined });
    await fc.assert(
      fc.asyncProperty(
        repetitive,
        proposal,
        encoder,
        fc.infiniteStream(fc.boolean()),
        async (before, after, encode, coins) => {
          const area = await stage(encode(before), after);
          const review = await area.review(file);
          for (const part of review ? partsOf(review).reverse() : [])
            if (coins.next().value) await accept(area, file, [part], 1);
          assert.deepEqual(await undoTurn(area, 1), []);
          assert.deepEqual(readFileSync(file), encode(before));
        },
      ),
      { ...SETTINGS, numRuns: 150 },
    );
  });
});
