import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../../support/eventually';
import { kill, startProcess } from '../../support/processes';
import { cleanEnv, git, gitRepository, tempFolder, writeFiles } from '../../support/temp';
import { closeShells, dist, ownKey, pageAt, portIn, project, serverScript } from './setup';

const isRunning = (mark: string) => execFileSync('ps', ['-A', '-ww', '-o', 'args=']).includes(mark);

// Starts a grandchild in a session of its own, which ignores a polite request to end.
const stubbornTree = `
  const stay = 'process.on("SIGTERM", () => {}); console.log("ready"); setInterval(() => {}, 1000)';
  require('child_process').spawn(process.execPath, ['-e', stay, process.argv[2]], { detached: true, stdio: 'inherit' });`;

for (const access of [undefined, 'unsandboxed']) {
  describe(`a command ${access ? 'outside the sandbox' : 'on the draft'}`, () => {
    afterEach(closeShells);

    it('gives both streams in order, and the exit code', async () => {
      const result = await project().run({
        command: 'echo 1; echo 2 >&2; echo 3; echo é > /dev/stderr; exit 3',
        access,
      });
      assert.equal(result.text, '1\n2\n3\né\n\n[exit code 3]');
      assert.ok(result.isError);
    });

    it('waits for no pager, editor, stdin or process left behind', async () => {
      const folder = gitRepository({ 'a.txt': '' });
      git(folder, 'config', 'core.pager', 'sleep 600');
      writeFiles(folder, { 'a.txt': 'line\n'.repeat(500) });
      const command = 'sleep 600 & git -p diff; cat; read answer; git commit -a; echo done';
      const { text } = await project({ roots: [folder], env: { EDITOR: 'sleep 600;' } }).run({ command, access });
      assert.match(text, /(\+line\n){500}.*empty commit message.*\ndone\n\n\[exit code 0/s);
    });

    it('streams redacted output, and Stop ends its whole tree and nothing else', async () => {
      const [mark, bystanderMark] = [randomUUID(), randomUUID()];
      const bystander = startProcess(
        [process.execPath, '-e', 'setInterval(() => {}, 1000)', bystanderMark],
        cleanEnv(),
      );
      const { run } = project({ files: { 'tree.js': stubbornTree, key: ownKey } });
      const stop = new AbortController();
      let live = '';
      const running = run(
        { command: `cat key; node tree.js ${mark}`, access },
        { signal: stop.signal, report: ({ output }) => (live = output ?? live) },
      );
      await eventually(() => live === '[redacted:api_key]ready\n');
      assert.ok(isRunning(mark));
      stop.abort();
      assert.equal((await running).text, '[redacted:api_key]ready\n\n[stopped by the user]');
      await eventually(() => !isRunning(mark));
      assert.ok(isRunning(bystanderMark));
      await bystander.stop();
    });

    it('has none of our keys in its environment, under any name', async () => {
      const env = {
        ANTHROPIC_API_KEY: 'one',
        LINEAR_API_KEY: 'two',
        LINEAR_CLIENT_SECRET: 'three',
        LINEAR_WEBHOOK_SECRET: 'four',
        COPY: `Bearer ${ownKey}`,
        KEPT: 'kept',
      };
      const command =
        'echo "$ANTHROPIC_API_KEY$LINEAR_API_KEY$LINEAR_CLIENT_SECRET$LINEAR_WEBHOOK_SECRET$COPY$ELECTRON_RUN_AS_NODE$KEPT"';
      assert.equal((await project({ env }).run({ command, access })).text, 'kept\n\n[exit code 0]');
    });

    it('can be started in the background, read, restarted and stopped', async () => {
      const { run, runner } = project({ files: { 'server.js': serverScript } });
      const command = 'node server.js';
      const first = portIn((await run({ command, background: 'start', timeout_seconds: 60, access })).text);
      assert.equal(await pageAt(first), 'hello');
      await eventually(async () => (await run({ command, background: 'read' })).text.includes('served /'));
      assert.equal((await run({ command, background: 'read' })).text, `[running on localhost:${first}]`);

      const second = portIn((await run({ command, background: 'start', timeout_seconds: 60, access })).text);
      assert.equal(runner.background().filter((job) => !job.outcome()).length, 1);
      await assert.rejects(run({ command: 'node', background: 'stop' }), /These are: "node server.js"/);
      const stopped = await run({ command, background: 'stop' });
      assert.deepEqual([stopped.card, stopped.line?.remark?.split(',')[0]], [undefined, 'stopped']);
      assert.equal(await pageAt(second), undefined);
    });

    it('is not taken for a server at an address that it has only printed', async () => {
      const announcing = `const early = require('net').createServer().listen(0, () => {
        const { port } = early.address();
        early.close(() => console.log('The app will be at http://localhost:' + port));
      });`;
      const { run } = project({ files: { 'announce.js': announcing, 'server.js': serverScript } });
      const command = 'node announce.js > said && cat said && node server.js';
      const { text } = await run({ command, background: 'start', timeout_seconds: 60, access });
      assert.equal(await pageAt(portIn(text)), 'hello');
    });

    it('ends when the program that started it is killed', async () => {
      const mark = randomUUID();
      const folder = tempFolder({ 'tree.js': stubbornTree });
      const host = `
        const { createShell } = require(${JSON.stringify(require.resolve('../../../src/shell/shell'))});
        const [folder, dist] = process.argv.slice(1);
        const none = () => [];
        const options = { roots: () => [folder], dist, env: process.env, ownKeys: none, allowedHosts: none, secretGlobs: none };
        createShell(options).open().start({
          command: 'node tree.js ' + process.env.MARK,
          folder,
          target: '${access ?? 'workspace'}',
          openings: { envFiles: false, ports: [], paths: [] },
          serves: true,
          onEvent: (event) => console.log(event.text),
        });`;
      const tsx = require.resolve('tsx/cjs');
      const env = cleanEnv({ MARK: mark });
      const started = startProcess([process.execPath, '-r', tsx, '-e', host, folder, dist], env);
      await started.printed(/(ready)/);
      assert.ok(isRunning(mark));
      kill(started.pid);
      await eventually(() => !isRunning(mark));
      await eventually(() => !readdirSync(env.TMPDIR!).some((name) => name.startsWith('throughline')));
    });
  });
}

describe('a command', () => {
  afterEach(closeShells);

  it('that times out gives its output so far, after a chance to clean up', async () => {
    const { run, staged } = project();
    const command = 'trap "touch cleaned" TERM; echo so far; sleep 600 & wait';
    // On a busy machine the first tries can time out before the command has begun.
    let seconds = 0.5;
    const result = await eventually(async () => {
      const tried = await run({ command, timeout_seconds: (seconds *= 2) });
      return tried.text.startsWith('so far') && tried;
    }, 60_000);
    assert.match(result.text, /^so far\n\n\[timed out after \d+ s\]\n.*cleaned\.\nRaise timeout_seconds/);
    assert.deepEqual([result.isError, await staged()], [true, ['create cleaned']]);
  });

  it('that prints one line of 5 MB gives its start and its end', async () => {
    const { text } = await project().run(`node -e 'console.log("start" + "x".repeat(5e6) + "end")'`);
    assert.match(text, /^startx+\n\[… output cut.*\]\nx+end\n\n\[exit code 0\]$/);
    assert.ok(text.length < 31_000);
  });

  it('that never stops printing can be stopped', async () => {
    const stop = new AbortController();
    const report = ({ output }: { output?: string }) => output?.includes('output cut') && stop.abort();
    assert.match((await project().run('yes', { signal: stop.signal, report })).text, /y\n\n\[stopped by the user\]$/);
  });

  it('that writes a new secret file and prints it is redacted', async () => {
    const { text } = await project().run('echo "DB_PASSWORD=fresh-$RANDOM-value" | tee .env');
    assert.match(text, /^DB_PASSWORD=\[redacted:DB_PASSWORD\]\n/);
  });

  it('that fails at once in the background says why', async () => {
    const result = await project().run({ command: 'echo broken; exit 1', background: 'start', timeout_seconds: 60 });
    assert.deepEqual([result.text, result.isError], ['broken\n\n[exit code 1]', true]);
  });

  it('that ends in & is told how to keep running', async () => {
    assert.match((await project().run('sleep 600 &')).text, /has ended with it.*background "start"/);
  });

  it('is refused in the background when eight are running, until one is stopped', async () => {
    const { run, prepare } = project();
    const sleeper = (n: number) => ({
      command: `sleep 60${n}`,
      background: 'start',
      timeout_seconds: 0.01,
      access: 'unsandboxed',
    });
    for (let n = 0; n < 8; n++) await run(sleeper(n));
    await assert.rejects(prepare(sleeper(8)), /Stop one first/);
    await run({ ...sleeper(0), background: 'stop' });
    assert.ok((await prepare(sleeper(8))).approval);
  });

  it('on the real files says which unsaved ones it did not see', async () => {
    const { run, buffers, folder } = project();
    buffers.set(join(folder, 'src/a.ts'), 'typed');
    assert.match((await run({ command: 'true', access: 'workspace' })).text, /unsaved changes in src\/a\.ts/);
  });

  it('ends when its shell closes, which leaves no temporary file', async () => {
    const { run, stopAll, env } = project({ files: { 'server.js': serverScript } });
    const port = portIn((await run({ command: 'node server.js', background: 'start', timeout_seconds: 60 })).text);
    assert.equal(await pageAt(port), 'hello');
    await stopAll();
    assert.equal(await pageAt(port), undefined);
    assert.deepEqual(readdirSync(env.TMPDIR!), []);
  });
});
