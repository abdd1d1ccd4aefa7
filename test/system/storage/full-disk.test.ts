import assert from 'node:assert/strict';
import { join } from 'node:path';
import { repositoryRoot } from '../../support/paths';
import { onSmallDisks } from '../../support/small-disks';
import { tempFolder } from '../../support/temp';
import { edit, program, useCli } from '../cli/setup';

// Only Linux lets an ordinary user mount a file system.
(process.platform === 'linux' ? describe : describe.skip)('On a real disk that is full or read-only', () => {
  const cli = useCli();
  const run = (disks: Record<string, string>, script: string, ...args: string[]) =>
    cli.launch(onSmallDisks(disks, script, process.execPath, program, ...args)).ended;
  const fill = (folder: string, free: string) =>
    `cat /dev/zero >${folder}/filler 2>/dev/null; truncate -s -${free} ${folder}/filler`;

  for (const place of ['project', 'data folder']) {
    it(`every file is wholly old or wholly new and the user is told, at each write to the ${place}`, async () => {
      const [project, home] = [tempFolder(), cli.env.HOME!];
      const command = onSmallDisks(
        { [project]: 'size=512k', [home]: 'size=1m' },
        '"$@"',
        ...[process.execPath, '--require', 'tsx/cjs', join(__dirname, 'each-write.ts')],
        ...[project, place === 'project' ? project : home],
      );
      const { code, stdout, stderr } = await cli.launch(command, { cwd: repositoryRoot }).ended;
      assert.equal(code, 0, stderr);
      const { writes, failures } = JSON.parse(stdout);
      assert.ok(writes >= 10 && failures >= writes, stdout);
    });
  }

  it('an edit to an 81 KB file with 8 KB free leaves the old file, says why, and is kept', async () => {
    const original = join(tempFolder({ 'a.txt': `first\n${'some more words\n'.repeat(5200)}` }), 'a.txt');
    cli.anthropic.script([edit('a.txt', 'first', 'FIRST')], 'Done.');
    const { code, stderr } = await run(
      { [cli.folder]: 'size=256k' },
      `cp ${original} .; ${fill('.', '8K')}; "$@"; code=$?
       cmp a.txt ${original} && [ "$(ls -A | xargs)" = 'a.txt filler' ] && exit $code; exit 9`,
      ...['chat', '--accept-edits', 'Shout'],
    );
    assert.equal(code, 1, stderr);
    assert.ok(stderr.includes(`${cli.folder}/a.txt could not be written: the disk is full`), stderr);
    assert.match(stderr, /Changes to 1 file were not written/);
    assert.doesNotMatch(cli.told(), /Written\./);
  });

  const homes = {
    'read-only': ['ro', ':', 'it is on a read-only file system'],
    full: ['size=64k', fill('~', '0'), 'the disk is full'],
    'out of inodes': ['nr_inodes=3', ':', 'the disk is full'],
  };
  for (const [state, [options, prepare, cause]] of Object.entries(homes)) {
    it(`a home that is ${state} is named, with the cause`, async () => {
      const { code, stderr } = await run({ [cli.env.HOME!]: options }, `${prepare}; "$@"`, 'chat', 'Hello');
      assert.equal(code, 1);
      assert.match(stderr, new RegExp(`^${cli.env.HOME}/.local/share/throughline/\\S+ could not be written: ${cause}`));
    });
  }

  it('a result that is cut short on its way to a file is a failure', async () => {
    const script = `${fill('.', '4K')}; head -c 4090 /dev/zero >out; "$@" >>out`;
    const { code, stderr } = await run({ [cli.folder]: 'size=64k' }, script, '--help');
    assert.equal(code, 1);
    assert.match(stderr, /The result could not be written/);
  });
});
