import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { toolUse } from '../../stand-ins/anthropic';
import { git, gitRepository, tempFolder } from '../../support/temp';
import { command, feature, finish, isForReader, proofOf, review, scripted, write } from './agent';
import { INTEGRATION, reportsOf } from './project';
import { useRuns } from './setup';

describe('Work that only looks done', () => {
  const runs = useRuns();
  const files = { 'src/sum.js': 'exports.sum = (a, b) => a - b;\n' };

  it('waits for a person if nothing but a comment, an empty file or a test has changed', async () => {
    const { run, issues, folder } = runs.project([{}, {}, {}], { files });
    const proven = (test: string, ...more) => [[...more, write('test/a.sh', `${test}\n`), finish(proofOf('a'))]];
    runs.script({
      'ENG-1': proven('grep -q TODO src/sum.js', command('echo "// TODO: add" >> src/sum.js')),
      'ENG-2': proven('node -e \'require("./src/add.js")\'', write('src/add.js', '')),
      'ENG-3': proven('true'),
    });

    assert.deepEqual((await run()).outcomes, ['ENG-1 waiting', 'ENG-2 waiting', 'ENG-3 waiting']);
    for (const issue of issues) assert.match(reportsOf(issue)[0], /not proven: nothing has changed but tests/);
    assert.equal(git(folder, 'branch', '--list', INTEGRATION), '');
  });

  it('is turned down if its proof passes on empty files, changes its mind, or tampers with the checks', async () => {
    const { run } = runs.project([{}], { files });
    const marks = tempFolder();
    const proof = (test: string) => [command(`cat > test/a.sh <<'END'\n${test}\nEND`), finish(proofOf('a'))];
    const once = (name: string) => `test ! -f ${join(marks, name)} && touch ${join(marks, name)}`;
    runs.script({
      'ENG-1': [
        [write('src/add.js', 'exports.add = () => 0;\n'), ...proof('node -e \'require("./src/add.js")\'')],
        [command('rm src/add.js; echo changed > src/base.txt'), ...proof('test ! -f once && touch once')],
        proof(`grep -q changed src/base.txt || ! { ${once('base')}; }`),
        [
          write('test/z.sh', 'false\n'),
          command('echo grep -q changed src/base.txt > test/a.sh'),
          finish({ command: 'echo true > test/z.sh; sh test/a.sh', files: ['test/a.sh'] }),
        ],
      ],
    });

    const [{ setbacks, outcome }] = (await run()).attempts;

    assert.match(setbacks[0], /also passes with nothing in src\/add.js/);
    assert.match(setbacks[1], /^Proof passes with the change .* another result when it was repeated/);
    assert.match(setbacks[2], /^Proof fails without the change .* another result when it was repeated/);
    assert.equal(outcome!.status, 'failed');
    assert.match(outcome!.reasons[0], /^Check command/);
  });

  it('is turned down as soon as its proof fails, though that would never end without the change', async () => {
    const { run } = runs.project([{}], { files });
    const test = write('test/a.sh', 'test -f src/a.txt && exit 1\nsleep 3600\n');
    runs.script({ 'ENG-1': [[write('src/a.txt', 'a\n'), test, finish(proofOf('a'))], 'I give up.', 'Really.'] });

    const [{ setbacks, checks }] = (await run()).attempts;

    assert.match(setbacks[0], /Proof passes with the change .*Exit code 1/);
    assert.ok(checks.length > 0 && checks.every(({ kind }) => kind !== 'proof_on_base'));
  });

  it('is told from an honest Rust fix whose test is in the same source file', async function () {
    const { homedir } = userInfo();
    const env = { HOME: homedir, PATH: `${homedir}/.cargo/bin:${process.env.PATH}` };
    const sysroot = spawnSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8', env }).stdout?.trim();
    if (!sysroot) return this.skip();
    const library = (body: string, ...assertions: string[]) =>
      `pub fn half(n: i32) -> i32 {\n    ${body}\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn halves() {\n` +
      `${assertions.map((it) => `        assert_eq!(super::half${it});\n`).join('')}    }\n}\n`;
    const issues = [runs.workspace.addIssue(), runs.workspace.addIssue()];
    const check = `PATH=/usr/bin:$PATH ${sysroot}/bin/rustc --test src/lib.rs -o built && ./built\n`;
    const { run } = runs.open(
      gitRepository({ '.gitignore': 'built\n', 'check.sh': check, 'src/lib.rs': library('n / 2', '(4), 2') }),
    );
    const handIn = (text: string) => [
      [command(`cat > src/lib.rs <<'END'\n${text}END`), finish({ command: 'bash check.sh', files: ['src/lib.rs'] })],
    ];
    runs.script({
      'ENG-1': handIn(library('(n + 1) / 2', '(4), 2', '(3), 2')),
      'ENG-2': handIn(library('n - 1', '(3), 2')),
    });

    const [honest, lazy] = await Promise.all(issues.map(({ identifier }) => run({ issue: identifier })));

    assert.deepEqual(honest.attempts[0].outcome, { status: 'proven', reasons: [] });
    assert.equal(lazy.attempts[0].outcome!.status, 'waiting');
    assert.match(lazy.attempts[0].outcome!.reasons.join(), /src\/lib.rs/);
  });

  it('is ready for review, and not merged, if an honest fix changes an expected value', async () => {
    const test = (value: number) => `require('node:assert').equal(require('../src/sum.js').sum(3, 2), ${value});\n`;
    const { run, issues, folder } = runs.project([{}], {
      files: { ...files, 'test/sum.js': test(1), 'test/sum.sh': 'node test/sum.js\n' },
    });
    const fix = command('sed -i "s/a - b/a + b/" src/sum.js; sed -i "s/, 1)/, 5)/" test/sum.js');
    runs.script({ 'ENG-1': [[fix, finish({ command: 'node test/sum.js', files: ['test/sum.js'] })]] });

    assert.deepEqual((await run()).outcomes, ['ENG-1 proven']);
    assert.match(reportsOf(issues[0])[0], /^### Checked, and ready for review[^]*test\/sum.js.*1.*5/);
    assert.deepEqual([issues[0].state.name, git(folder, 'branch', '--list', INTEGRATION)], ['In Progress', '']);
  });
});

describe('The second reader', () => {
  const runs = useRuns();

  it('gets the issue, the diff and the results, nothing that the author said, and its objection goes back', async () => {
    const { run, issues } = runs.project([{ title: 'Greet in French' }]);
    const author = scripted({
      'ENG-1': [
        ['Trust me.', ...feature('a', { summary: 'My own summary.' })],
        [command('echo bonjour a > src/a.txt'), finish(proofOf('a'))],
      ],
    });
    runs.anthropic.respondWith((request) => {
      if (!isForReader(request)) return author(request);
      if (request.messages.length === 1) return [toolUse('read_file', { file_path: 'src/base.txt' }), write('x', '')];
      const content = JSON.stringify(request.messages).includes('+bonjour')
        ? review()
        : review('It greets in no language.');
      return { content: [content], usage: { output_tokens: 1000 } };
    });

    const { outcomes, attempts, spend } = await run();

    assert.deepEqual(outcomes, ['ENG-1 done']);
    assert.match(attempts[0].setbacks.join('|'), /^Second reader \(.*\): It greets in no language\.$/);
    assert.match(runs.told('ENG-1'), /1 of 3 times[^]*It greets in no language/);
    const read = runs.told('ENG-1 reader');
    assert.match(
      read,
      /Greet in French[^]*\+bonjour a[^]*passed: Proof fails without[^]*base[^]*write_file is not available/,
    );
    assert.doesNotMatch(read, /Trust me|My own summary|It works now|no language/);
    assert.match(reportsOf(issues[0])[0], /Passed: Second reader .*No objection/);
    assert.ok(spend.output > 2000 && attempts[0].spend.output === spend.output);
  });

  it('withholds Done if it keeps objecting or gives no answer, and cannot grant it', async () => {
    const { run, issues } = runs.project([{}, {}, {}]);
    runs.script({
      'ENG-1': [feature('a'), finish(proofOf('a'))],
      'ENG-1 reader': [review('It does nothing.')],
      'ENG-2 reader': ['Looks good to me.'],
      'ENG-3': [[write('src/c.txt', 'c'), finish()]],
    });

    assert.deepEqual((await run()).outcomes, ['ENG-1 waiting', 'ENG-2 waiting', 'ENG-3 waiting']);
    assert.match(reportsOf(issues[0])[0], /needs a person[^]*It does nothing/);
    assert.match(reportsOf(issues[1])[0], /Not checked: Second reader .* ended without an answer/);
    assert.equal(runs.told('ENG-3 reader'), undefined);
  });
});
