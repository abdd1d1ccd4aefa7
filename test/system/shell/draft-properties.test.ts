import fc from 'fast-check';
import assert from 'node:assert/strict';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { stagedState } from '../../../src/workspace/changes/overlay';
import { contentsOf, gitRepository, writeFiles } from '../../support/temp';
import { closeShells, DRAFT_KINDS, project } from './setup';

const NAMES = ['a', 'b', 'dir/c', 'dir/deep/d'];
const name = fc.constantFrom(...NAMES);
const step = fc.oneof(
  fc.record({ by: fc.constant('agent'), name, removes: fc.boolean() }),
  fc.record({ by: fc.constant('command'), name, does: fc.constantFrom('write', 'binary', 'remove', 'wipe', 'reset') }),
  fc.record({ by: fc.constant('user'), name, does: fc.constantFrom('save', 'replace', 'remove') }),
  fc.record({ by: fc.constant('decision'), name, accepts: fc.boolean() }),
);

const textsIn = (folder) =>
  Object.fromEntries(
    Object.entries(contentsOf(folder)).flatMap(([path, held]) =>
      path.startsWith('.git/') ? [] : [[path, held.replace(/^\d+ /, '')]],
    ),
  );

describe('After any edits, commands, saves and decisions', () => {
  afterEach(closeShells);

  for (const draftKind of DRAFT_KINDS) {
    it(`the disk holds only what the user wrote or accepted, and a draft as ${draftKind} what the agent reads`, async () => {
      const property = fc.asyncProperty(fc.array(step, { minLength: 12, maxLength: 24 }), async (steps) => {
        const expected = { a: 'first a\n', 'dir/c': 'first c\n' };
        const { folder, area, call, run, printed, accept, reject, stopAll } = project({
          roots: [gitRepository(expected)],
          draftKind,
        });
        const gitDirectory = contentsOf(join(folder, '.git'));
        const asStaged = async (it) => {
          const state = await stagedState(area, join(folder, it));
          return state && Buffer.from(state.bytes).toString('latin1');
        };

        async function checkDraft() {
          const states = await Promise.all(NAMES.map(asStaged));
          const wanted = NAMES.flatMap((it, at) => (states[at] === undefined ? [] : `${it} ${btoa(states[at])}`));
          assert.equal(
            await printed('for it in $(find * -type f 2>/dev/null | sort); do echo $it $(base64 < $it); done'),
            wanted.join('\n'),
          );
        }

        for (const [number, { by, name, ...how }] of steps.entries()) {
          const text = `${by} ${number}\n`;
          if (by === 'agent') {
            // It may be binary by now, or gone.
            const tool = how.removes ? 'delete_file' : 'write_file';
            await call('read_file', { file_path: name }).catch(() => {});
            await call(tool, { file_path: name, content: text }).catch(() => {});
          } else if (by === 'command') {
            const commands = {
              write: `mkdir -p $(dirname ${name}); echo ${number} >> ${name}`,
              binary: `mkdir -p $(dirname ${name}); printf '\\0%s' ${number} > ${name}`,
              remove: `rm -f ${name}`,
              wipe: 'rm -rf dir; mkdir dir',
              reset: 'git reset -q --hard; git clean -qfd; git commit -q --allow-empty -m Mine',
            };
            assert.doesNotMatch((await run(commands[how.does])).text, /not kept/);
            await checkDraft();
          } else if (by === 'user') {
            if (how.does === 'remove') rmSync(join(folder, name), { force: true });
            else writeFiles(folder, { [how.does === 'save' ? name : `${name}.new`]: text });
            if (how.does === 'replace') renameSync(join(folder, `${name}.new`), join(folder, name));
            expected[name] = how.does === 'remove' ? undefined : text;
          } else if (how.accepts) {
            expected[name] = await asStaged(name);
            await accept(name);
          } else {
            await reject(name);
          }
          assert.deepEqual(textsIn(folder), JSON.parse(JSON.stringify(expected)));
        }
        await checkDraft();
        assert.deepEqual(contentsOf(join(folder, '.git')), gitDirectory);
        await stopAll();
      });
      await fc.assert(property, { seed: 20_270_101, numRuns: Number(process.env.RUNS ?? 6), endOnFailure: true });
    });
  }
});
