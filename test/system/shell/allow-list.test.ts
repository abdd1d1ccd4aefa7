import fc from 'fast-check';
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { missingPrefixes, showPrefix } from '../../../src/shell/commands/prefixes';
import { parseBash } from '../../../src/shell/syntax';
import { tempFolder } from '../../support/temp';
import { dist } from './setup';

async function missing(command: string, ...allowed: string[]) {
  const calls = await parseBash(command, dist);
  const prefixes = allowed.map((prefix) => prefix.split(' '));
  return calls && missingPrefixes(calls, prefixes)?.map(showPrefix);
}

describe('the allow list', () => {
  const allowed = ['git show', 'git commit', 'npm test', 'grep', 'echo'];

  for (const command of [
    'git show',
    'git show HEAD~2 --stat -- "a b.ts" src/*.ts',
    'cd web && npm test',
    'git commit -m "a; b"',
    `git commit -m 'costs $(a lot) && more'`,
    'git commit -m "Say \\"é\\" 🙂\n\nand why"',
    'npm test 2>&1 | grep -v "ok$"',
    'npm test >/dev/null 2>&1 || echo "failed with $?"',
    'CI=1 npm test -- --grep=slow',
    '"git" sh\'ow\'',
    'git show \\\n  --stat',
    '\ngit show # the last commit\nnpm test\n',
    'echo "$(git show)" `git show`',
    '(cd web; npm test)',
  ]) {
    it(`runs ${JSON.stringify(command)} without asking`, async () => {
      assert.deepEqual(await missing(command, ...allowed), []);
    });
  }

  for (const command of [
    'git show > m',
    'git show >> m',
    'git show &> m',
    'git show >&m',
    '> m git show',
    'git show &&touch m',
    'git show;touch m',
    'git show | touch m',
    'git show & touch m',
    'git show\ntouch m',
    'git show $(touch m)',
    'git show "$(touch m)"',
    'git show `touch m`',
    'git show "`touch m`"',
    'git show <(touch m)',
    'git show ${x:-$(touch m)}',
    'git show $((x))',
    'git show <<EOF\n`touch m`\nEOF',
    'git show --output=m',
    'git show --output={m,m}',
    'git show $(echo --output=m)',
    'CI=$(touch m) git show',
    'GIT_EXTERNAL_DIFF=./x git show',
    'PATH=. ; git show',
    'export PATH=.; git show',
    'git() { touch m; }; git show',
    'git showcase',
    'git $X',
    'git s*',
    './git show',
    '"CI=1" git show',
    'git >/dev/null push show',
    'cd .. && npm test',
    'cd /etc && npm test',
    'cd ~ && npm test',
    'git show "unclosed',
    'for f in a; do git show; done',
    '# nothing',
  ]) {
    it(`asks about ${JSON.stringify(command)}`, async () => {
      assert.notDeepEqual(await missing(command, ...allowed), []);
    });
  }

  for (const [command, offered] of Object.entries({
    'npm test -- --watch=false': ['npm test'],
    'npm run build && git status --short': ['npm run build', 'git status'],
    'npx vitest run a.test.ts': ['npx vitest'],
    'ls -la src | wc -l; ls': ['ls', 'wc'],
    'npx tsx build.ts': ['npx tsx build.ts'],
    'uv run python3 -m pytest': ['uv run python3 -m pytest'],
    'API=1 pytest -q': ['API=1 pytest'],
    'git -C web status': ['git -C web status'],
    'mv a b': ['mv a b'],
    'rm -r dist': undefined,
    'python3 -m pytest': ['python3 -m pytest'],
    'bash -c "ls -l"': ['bash -c "ls -l"'],
    git: undefined,
    'npm run': undefined,
    'rm *': undefined,
    '$EDITOR a': undefined,
  })) {
    it(`offers ${offered?.join(' and ') ?? 'nothing'} to always allow for ${command}`, async () => {
      assert.deepEqual(await missing(command), offered);
    });
  }

  it('does not stretch an allowed call of a program that can do anything', async () => {
    assert.deepEqual(await missing('rm -r dist', 'rm -r dist'), []);
    assert.deepEqual(await missing('rm -r dist src', 'rm -r dist'), undefined);
    assert.deepEqual(await missing('node -e 1', 'node'), ['node -e 1']);
    assert.deepEqual(await missing('npx tsx -e 1', 'npx tsx'), ['npx tsx -e 1']);
  });

  it('passes only commands for which real bash calls nothing else and writes no file', async () => {
    const record = (name: string) => `#!/bin/sh\necho "${name} $1" >> "$CALLS"\n`;
    const bin = tempFolder({ ok: record('ok'), bad: record('bad') });
    for (const name of ['ok', 'bad']) chmodSync(join(bin, name), 0o755);
    const [cwd, log, bash] = [tempFolder(), join(tempFolder(), 'calls'), which.sync('bash')];
    const pieces = [
      ...['ok go', 'ok go', 'ok', 'go', 'bad', ' bad', 'm', ' ', ' ', '\n', '\t', '\u00a0', '\\', '\\\n', '\\ '],
      ...['"', "'", '`', '#', ' #', '$', '$(', ')', '(', '${', '}', '{', '$x', "$'", ';', '&&', '|', '!', '=', 'CI='],
      ...['>', '<', '2>&1', '>/dev/null', '<(', '$(bad)', '`bad`', '"a"', "'a'", '\\"', '\\$', '\\\\'],
    ];
    const text = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((parts) => parts.join(''));
    const frames = fc.constantFrom(
      ['ok go ', ''],
      ['ok go', ''],
      ['ok go "', '"'],
      ['ok go $(ok go ', ')'],
      ['', 'ok go'],
    );
    let passed = 0;

    await fc.assert(
      fc.asyncProperty(frames, text, async ([before, after], middle) => {
        const command = before + middle + after;
        if ((await missing(command, 'ok go'))?.length !== 0) return;
        passed++;
        rmSync(log, { force: true });
        const { stderr } = spawnSync(bash, ['-c', command], {
          cwd,
          env: { PATH: bin, CALLS: log },
          stdio: ['ignore', 'pipe', 'pipe'],
        });
        const calls = existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : [];
        assert.deepEqual([...calls.filter((call) => call !== 'ok go'), ...readdirSync(cwd)], []);
        assert.doesNotMatch(String(stderr), /not found|No such file/);
      }),
      { seed: 5, numRuns: 1500 },
    );
    assert.ok(passed > 100, `only ${passed} commands were allowed`);
  });
});
