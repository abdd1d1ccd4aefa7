import assert from 'node:assert/strict';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import which from 'which';
import { changeBetween } from '../../../src/workspace/changes/change';
import { gitRepository, tempFolder } from '../../support/temp';
import { closeShells, project } from './setup';

const labels = (card?: { choices: { label: string }[] }) => card?.choices.map(({ label }) => label);

/** A PATH with what a command needs, and no sandbox. */
function pathWithoutSandbox() {
  const bin = tempFolder();
  for (const name of ['bash', 'mkfifo']) symlinkSync(which.sync(name), join(bin, name));
  return bin;
}

const onFiles = (command: string) => ({ command, access: 'workspace' });

describe('approving a command', () => {
  afterEach(closeShells);

  it('is not needed on the draft, unless the setting asks for it', async () => {
    assert.equal((await project().prepare('touch m')).approval, undefined);
    const { prepare, run, folder, staged } = project({ asksFirst: true });
    assert.equal((await run('touch m', { choose: 'always' })).card?.title, 'Run this command?');
    assert.equal((await prepare('touch n')).approval, undefined);
    assert.deepEqual([readdirSync(folder), await staged()], [[], ['create m']]);
  });

  it('is always needed to throw work away, and says that Undo cannot bring it back', async () => {
    const { prepare, allow } = project();
    await allow('git checkout', 'git clean', 'git reset', 'git stash', 'git -C web restore', 'rm -rf dist');
    for (const command of [
      'git checkout b.txt && git clean -fd',
      'git checkout -- .',
      'git reset --hard',
      'git stash drop',
      'git -C web restore a',
      'git switch -f main',
      'rm -rf src',
      'for it in a b; do git restore $it; done',
    ]) {
      const { approval } = await prepare(onFiles(command));
      assert.deepEqual(labels(approval), ['Run'], command);
      assert.match(approval.caution, /Undo cannot bring that back/, command);
    }
    for (const command of ['git checkout -b fix', 'git stash list', 'rm -rf dist'])
      assert.equal((await prepare(onFiles(command))).approval, undefined, command);
  });

  it('shows exactly what would run and where, and runs nothing yet', async () => {
    const { prepare, folder } = project({ files: { 'web/a': '' } });
    const { approval } = await prepare({ ...onFiles('touch m'), directory_path: 'web' });
    assert.deepEqual(
      approval?.fields.map(({ value }) => value),
      ['touch m', 'web'],
    );
    assert.deepEqual(labels(approval), ['Run', 'Always allow “touch”']);
    assert.equal(approval.caution, undefined);
    assert.deepEqual(readdirSync(join(folder, 'web')), ['a']);
  });

  it('asks again after “Run”, and not after “Always allow”, in this workspace only', async () => {
    const store = tempFolder();
    const { run, folder } = project({ store });
    assert.ok((await run(onFiles('echo one'))).card);
    assert.ok((await run(onFiles('echo two'), { choose: 'always' })).card);

    assert.equal((await project({ store, roots: [folder] }).prepare(onFiles('echo three'))).approval, undefined);
    assert.ok((await project({ store }).prepare(onFiles('echo three'))).approval);
    assert.deepEqual(readdirSync(folder), []);
  });

  it('asks about whatever follows an allowed command', async () => {
    const { prepare, allow, folder } = project();
    await allow('git show');
    for (const rest of [' > m', '&&touch m', '\ntouch m', ' $(touch m)']) {
      assert.ok((await prepare(onFiles(`git show${rest}`))).approval, rest);
    }
    assert.deepEqual(labels((await prepare(onFiles('git show > m'))).approval), ['Run']);
    assert.ok(!existsSync(join(folder, 'm')));
  });

  it('runs chains and quoted semicolons of allowed programs without asking', async () => {
    const files = { 'web/package.json': '{"scripts":{"test":"echo tested > result"}}' };
    const { run, allow } = project({ roots: [gitRepository(files)] });
    await allow('npm test', 'git add', 'git commit');
    const result = await run(onFiles('cd web && npm test && git add . && git commit -m "a; b"'));
    assert.equal(result.card, undefined);
    assert.match(result.text, /\] a; b\n 1 file changed/);
  });

  it('always asks before leaving the sandbox, for that one run', async () => {
    const { run, allow, home } = project();
    await allow('touch');
    const outside = await run({ command: 'touch ~/one', access: 'unsandboxed' });
    assert.deepEqual(labels(outside.card), ['Run once outside the sandbox']);
    assert.equal(outside.line?.remark, 'exit code 0, no sandbox');
    assert.ok(existsSync(join(home, 'one')));

    await run('touch ~/two');
    assert.ok(!existsSync(join(home, 'two')));
  });

  it('cannot be started without the consent that its card asks for', async () => {
    const { runner, secrets, folder } = project();
    const request = { command: 'touch m', folder: { file: folder, name: '' }, background: false };
    await assert.rejects((await runner.prepare(request, secrets)).start(), /needs approval/);
  });

  it('says when there is no sandbox and how to get one, and asks again about what was allowed in it', async () => {
    const { run, allow } = project({ env: { PATH: pathWithoutSandbox() }, platform: 'linux' });
    await allow('echo');
    const first = await run('echo ran', { choose: 'always' });
    assert.match(first.card?.caution ?? '', /There is no sandbox.*apt install bubblewrap/);
    assert.match(first.text, /^ran\n/);
    assert.equal((await run('echo again')).card, undefined);
  });

  it('always asks on Windows, and names its shell', async () => {
    const { prepare, permissions, tool } = project({ platform: 'win32' });
    await permissions.change(() => ({ prefixes: [{ words: ['dir'], sandboxed: false }] }));
    const { approval } = await prepare('dir');
    assert.deepEqual(labels(approval), ['Run']);
    assert.match(approval?.caution ?? '', /no sandbox.*WSL/);
    assert.match(JSON.stringify((await tool('run_command')).definition), /cmd\.exe/);
    await assert.rejects(prepare('dir\ndir'), /one line/);
  });

  it('waits for the review only if it needs the real files, and says so', async () => {
    const events: unknown[] = [];
    const { prepare, area, folder } = project({
      files: { a: 'a' },
      untilReviewed: async () => void events.push('reviewed'),
    });
    const report = ({ activity }: { activity?: string }) => void events.push(activity);
    await prepare(onFiles('ls'), { report });
    area.put(changeBetween(join(folder, 'a'), 'a', 'b'));
    await prepare('ls', { report });
    assert.deepEqual([...events], []);

    await prepare(onFiles('ls'), { report });
    assert.deepEqual(events, ['Waiting for your review: the command needs the changes on disk', 'reviewed']);
  });

  for (const [input, message] of [
    [' \n', /empty/],
    ['x'.repeat(100_001), /over 100 KB/],
    ['echo a\rtouch m', /control character/],
    ['echo \u202e', /control character/],
    ['echo [redacted:TOKEN] > config', /placeholder/],
    [{ command: 'ls', directory_path: '..' }, /outside the workspace/],
    [{ command: 'ls', directory_path: 'missing' }, /not a folder/],
    [{ command: 'ls', timeout_seconds: 0 }, /timeout_seconds/],
    [{ command: 'ls', allow: '~' }, /far more than a command can need/],
    [{ command: 'ls', allow: '../missing' }, /does not exist/],
  ] as const) {
    it(`refuses ${JSON.stringify(input).slice(0, 50)} and says why`, async () => {
      await assert.rejects(project().prepare(input), message);
    });
  }

  it('refuses in a workspace that is not trusted', async () => {
    await assert.rejects(project({ roots: [] }).prepare('ls'), /No trusted folder/);
  });

  it('needs to be told the root when there are several, and can write to each', async () => {
    const roots = [tempFolder(), tempFolder()] as const;
    const { run, accept } = project({ roots: [...roots] });
    await assert.rejects(run('ls'), /Set directory_path to one of/);
    await run({ command: `touch here ${roots[0]}/there`, directory_path: basename(roots[1]) });
    await accept();
    assert.deepEqual(
      roots.map((root) => readdirSync(root)),
      [['there'], ['here']],
    );
  });

  it('has a definition of at most 1 KB', async () => {
    assert.ok(Buffer.byteLength(JSON.stringify((await project().tool('run_command')).definition)) <= 1000);
  });
});
