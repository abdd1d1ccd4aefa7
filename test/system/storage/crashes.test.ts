import assert from 'node:assert/strict';
import { linkSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hasEnded } from '../../../src/base/processes';
import { eventually } from '../../support/eventually';
import { descendantsOf, kill } from '../../support/processes';
import { useChats } from '../../unit/chat/fixture';
import { command, edit, program, useCli } from '../cli/setup';

describe('After kill -9', () => {
  const cli = useCli();
  const OLD = `first\n${'some more words\n'.repeat(100)}`;
  const startAgain = async () => assert.equal((await cli.run(['issues'])).code, 0);
  const drafts = () => readdirSync(cli.env.TMPDIR!).filter((name) => name.startsWith('throughline-'));

  async function dieInEdit() {
    cli.anthropic.script([edit('a.txt', 'first', 'the very first')]);
    const preload = ['--require', join(__dirname, 'die-in-write.cjs')];
    await cli.launch([process.execPath, ...preload, program, 'chat', '--accept-edits', 'Edit']).ended;
  }

  it('in a write, the file is whole and the next start removes the temporary one', async () => {
    cli.write({ 'a.txt': OLD, '.throughline-mine.tmp': '' });
    await dieInEdit();
    assert.equal(readdirSync(cli.folder).length, 3);
    await startAgain();
    assert.deepEqual(readdirSync(cli.folder).sort(), ['.throughline-mine.tmp', 'a.txt']);
    assert.equal(cli.read('a.txt'), OLD);
    assert.deepEqual(readdirSync(join(cli.env.HOME!, '.local/share/throughline/unfinished')), []);
  });

  for (const edited of [undefined, `${OLD}The user has mended it.\n`]) {
    it(`in a write to a hard-linked file, the next start ${edited ? 'keeps a later edit' : 'restores it'}`, async () => {
      cli.write({ 'a.txt': OLD });
      linkSync(join(cli.folder, 'a.txt'), join(cli.folder, 'b.txt'));
      await dieInEdit();
      assert.notEqual(cli.read('a.txt'), OLD);
      if (edited) cli.write({ 'a.txt': edited });
      await startAgain();
      assert.deepEqual([cli.read('a.txt'), cli.read('b.txt')], [edited ?? OLD, edited ?? OLD]);
    });
  }

  it('in a command, the next start removes its draft, and never that of a living process', async () => {
    cli.anthropic.script([command('sleep 4321')]);
    const { child, ended } = cli.start(['chat', 'Wait']);
    await eventually(() => descendantsOf(child.pid!).some((it) => it.command === 'sleep 4321'));
    await startAgain();
    assert.equal(drafts().length, 1);

    const pids = [child.pid!, ...descendantsOf(child.pid!).map(({ pid }) => pid)];
    // Stopped first, so that none can clean up after another.
    for (const pid of pids.filter((it) => !hasEnded(it))) process.kill(pid, 'SIGSTOP');
    pids.forEach(kill);
    await ended;
    await eventually(() => pids.every(hasEnded));
    assert.equal(drafts().length, 1);
    await startAgain();
    assert.deepEqual(drafts(), []);
  });
});

describe('A file with two names', () => {
  const chats = useChats();

  it('changes under both, when an edit is accepted and when it is undone', async () => {
    const session = await chats.start({ 'a.txt': 'a long first line\nend\n' });
    linkSync(session.path('a.txt'), session.path('b.txt'));
    await session.edit('a.txt', 'a long first line', 'short');
    await session.acceptAll();
    assert.equal(session.text('b.txt'), 'short\nend\n');
    await session.undo();
    assert.equal(session.text('b.txt'), 'a long first line\nend\n');
    assert.equal(statSync(session.path('a.txt')).nlink, 2);
  });

  it('changes under both when it is replaced as a whole', async () => {
    const { area, path, bytes } = await chats.start({ a: '\0old' });
    linkSync(path('a'), path('b'));
    const after = { bytes: Buffer.from('\0newer'), mode: 0o755, isLink: false };
    await area.workspace.writeState(path('a'), await area.workspace.readState(path('a')), after, () => {});
    assert.deepEqual([bytes('b'), statSync(path('b')).mode & 0o777], [after.bytes, 0o755]);
  });
});
