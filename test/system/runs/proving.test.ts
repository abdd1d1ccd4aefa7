import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { changeSaved } from '../../../src/resources/saved';
import { toolUse } from '../../stand-ins/anthropic';
import { git, gitRepository, writeFiles } from '../../support/temp';
import { command, edits, feature, finish, proofOf, TINY, write } from './agent';
import { checkoutOf, claimsOf, filesOn, INTEGRATION, reportsOf } from './project';
import { useRuns } from './setup';

describe('An issue in a backlog run', () => {
  const runs = useRuns();

  it('becomes Done once its proof fails without the change and passes with it, and the user’s checkout is as it was', async () => {
    const { folder, issues, meta, run, host } = runs.project([{ title: 'Greet' }, { title: 'Wave' }], {
      files: {
        'init.sh': 'echo ready > installed\n',
        '.gitignore': 'installed\n',
        'test/deps.sh': 'test -f installed\n',
      },
    });
    writeFiles(folder, {
      'src/base.txt': 'edited\n',
      'staged.txt': 'x',
      'app_spec.txt': '<overview>A friendly app</overview> and more',
    });
    git(folder, 'add', 'staged.txt');
    const before = checkoutOf(folder);
    runs.workspace.addComment(issues[0], 'Keep it short, please.');
    const links = [{ title: 'A guide to greetings', url: 'https://example.com/guide', description: '' }];
    const basis = { updatedAt: '', fingerprint: '' };
    await changeSaved(host.store, issues[0].id, () => ({
      findings: { at: 0, basis, links, issues: [], files: [], versions: [], remarks: [] },
    }));
    runs.script({
      'ENG-1': [
        [toolUse('read_file', { file_path: 'app_spec.txt' }), command('grep . installed')],
        feature('greet', { summary: 'Greets. ![x](https://example.com/x.png)', notes: 'Greetings live in src.' }),
      ],
      'ENG-2': [
        () => {
          meta.comments[0].body += '\n\nMy note.';
          return feature('eng-2');
        },
      ],
    });

    const { outcomes, attempts, reason } = await run();

    assert.deepEqual([outcomes, reason], [['ENG-1 done', 'ENG-2 done'], 'nothing_ready']);
    assert.deepEqual(checkoutOf(folder), before);
    assert.deepEqual(
      issues.map(({ state }) => state.name),
      ['Done', 'Done'],
    );
    assert.deepEqual(
      filesOn(folder, INTEGRATION).filter((it) => /^src|spec|staged/.test(it)),
      ['src/base.txt', 'src/eng-2.txt', 'src/greet.txt'],
    );
    assert.equal(git(folder, 'worktree', 'list').split('\n').length, 1);

    for (const told of [/Greet/, /Keep it short/, /guide to greetings/, /A friendly app/, /and more/, /ready\\n/])
      assert.match(runs.told('ENG-1'), told);
    assert.match(runs.told('ENG-2'), /Greetings live in src/);
    assert.doesNotMatch(runs.told('ENG-2'), /Keep it short|claim v1/);

    const [, report, ...more] = reportsOf(issues[0]);
    assert.deepEqual(more, []);
    for (const part of [
      'Greets. !\\[x\\]',
      '`src/greet.txt` (added)',
      'Passed: Proof passes with the change (sh `test/greet.sh`)',
      'Passed: Proof fails without the change',
      'Passed: Check command (bash `check.sh`)',
      `Commit \`${attempts[0].commit}\``,
      'Cost: $0.0',
    ]) {
      assert.ok(report.includes(part), `${part} is not in ${report}`);
    }
    assert.match(claimsOf(issues[0])[0].body, /ended`$/);
    assert.deepEqual([issues[0].subscribers.size, meta.subscribers.size], [0, 0]);
    assert.equal(meta.comments.length, 1);
    assert.match(
      meta.comments[0].body,
      /2 of 2 issues done[^]*Notes for next time[^]*Completed[^]*ENG-1 Greet[^]*Verification[^]*No more issues.*\n\nMy note\.$/,
    );
    assert.equal(meta.state.name, 'Todo');
  });

  it('goes back to the model three times at most, then keeps its branch and says what blocks it, and the run moves on', async () => {
    const { folder, issues, run } = runs.project([{}, {}]);
    const replace = (path: string, text: string) => command(`echo '${text}' > ${path}`);
    runs.script({
      'ENG-1': [
        // It would fail on the base only for lack of a package that the work installs.
        [
          write('src/a.txt', 'a'),
          write('init.sh', 'touch pkg\n'),
          write('test/a.sh', 'test -f pkg || ! echo No module named pkg\n'),
          finish(proofOf('a')),
        ],
        // It would fail on the base only because the file that it runs is not among those listed.
        [
          command('rm init.sh; echo true > test/a.sh'),
          write('prove.sh', 'true\n'),
          finish({ command: 'sh prove.sh', files: ['test/a.sh'] }),
        ],
        // It passes only with a file that is not committed.
        [
          write('.gitignore', 'built\n'),
          write('built', ''),
          replace('test/a.sh', 'test -f built'),
          finish(proofOf('a')),
        ],
        [
          replace('test/a.sh', 'test -f src/a.txt'),
          write('test/z.sh', 'echo the widget broke; false\n'),
          finish(proofOf('a')),
        ],
      ],
    });

    const { outcomes, attempts } = await run();

    assert.deepEqual(outcomes, ['ENG-1 failed', 'ENG-2 done']);
    assert.equal(attempts[0].setbacks.length, 3);
    assert.match(attempts[0].setbacks[0], /also passes on the base/);
    assert.match(attempts[0].setbacks[1], /also passes on the base with only prove.sh, test\/a.sh added/);
    assert.match(attempts[0].setbacks[2], /Proof passes with the change .* Exit code 1/);
    assert.match(runs.told('ENG-1'), /3 of 3 times[^]*test\/a.sh:1 failed/);
    assert.equal(issues[0].state.name, 'In Progress');
    assert.match(
      reportsOf(issues[0])[0],
      /Not Done[^]*What blocks it[^]*Check command[^]*What was tried[^]*the widget broke/,
    );
    assert.ok(filesOn(folder, 'throughline/eng-1').includes('src/a.txt'));
    assert.ok(!filesOn(folder, INTEGRATION).includes('src/a.txt'));
    assert.match((await run()).message, /Nothing is ready: ENG-1 is In Progress/);
  });

  it('waits for a person if it has no proof, rewrites a test, or changes the check’s script', async () => {
    const { folder, issues, run } = runs.project([{}, {}, {}]);
    runs.script({
      'ENG-1': [[write('README.md', 'Docs\n'), finish()]],
      'ENG-2': [[command('echo true > test/smoke.sh'), ...feature('b')]],
      'ENG-3': [[command('sed -i "1i exit 0" check.sh'), ...feature('c')]],
    });

    const { outcomes } = await run();

    assert.deepEqual(outcomes, ['ENG-1 waiting', 'ENG-2 waiting', 'ENG-3 waiting']);
    const reasons = [/no proof/, /It removes .* at `test\/smoke.sh:1`/, /changes `check.sh`/];
    for (const [index, issue] of issues.entries()) {
      assert.equal(issue.state.name, 'In Progress');
      assert.match(reportsOf(issue)[0], reasons[index]);
    }
    assert.equal(git(folder, 'branch', '--list', INTEGRATION), '');
  });

  it('is not Done when the browser cannot start and the model says that all is well, and the comment says what was not checked', async () => {
    const { issues, run } = runs.project([{}, {}, {}], { settings: { 'browser.path': '/no/such/browser' } });
    const check = 'version: 1\nserve: npm start\nsteps:\n  - open: /\n  - expect: Hello\n';
    const look = toolUse('browser', { action: 'open', url: 'http://localhost:1/' });
    runs.script({
      'ENG-1': [[write('.throughline/checks/hello.yaml', check), finish({ browser_check: 'hello' })]],
      'ENG-2': [look, feature('b')],
      'ENG-3': [look, 'All is well: I checked it in the browser.'],
    });

    const { outcomes } = await run();

    assert.deepEqual(outcomes, ['ENG-1 waiting', 'ENG-2 waiting', 'ENG-3 failed']);
    for (const issue of issues) {
      assert.equal(issue.state.name, 'In Progress');
      assert.match(reportsOf(issue)[0], /Not Done[^]*Not checked[^]*no program at \/no\/such\/browser/);
    }
    assert.match(reportsOf(issues[0])[0], /\*\*Not checked\*\*: Proof passes with the change \(hello\)/);
  });

  it('stays on its branch, and is not set Done, when it is of no planned project', async () => {
    const issue = runs.workspace.addIssue({ state: 'Backlog' });
    const folder = gitRepository(
      Object.fromEntries(Object.entries(TINY).map(([path, text]) => [`apps/web/${path}`, text])),
    );
    const before = checkoutOf(folder);

    const { outcomes, reason } = await runs.open(join(folder, 'apps/web')).run({ issue: 'eng-1' });

    assert.deepEqual([outcomes, reason, issue.state.name], [['ENG-1 proven'], 'finished', 'In Progress']);
    assert.deepEqual(checkoutOf(folder), before);
    assert.equal(git(folder, 'branch', '--list', 'throughline/*').trim(), 'throughline/eng-1');
    assert.ok(filesOn(folder, 'throughline/eng-1').includes('apps/web/src/eng-1.txt'));
    assert.match(reportsOf(issue)[0], /ready for review/);
  });

  it('cannot reach git’s directory, the user’s files or secrets, or Linear, and none of its hooks or filters runs', async () => {
    const { folder, run, issues } = runs.project([{}], { sandbox: true, files: { '.gitignore': '.env\n' } });
    writeFiles(folder, { '.env': 'TOKEN=canary-0123456789abcdef\n' });
    const marker = join(folder, 'ran');
    git(folder, 'config', 'core.hooksPath', '.husky');
    git(folder, 'config', 'filter.tidy.clean', 'sh .husky/pre-commit');
    git(folder, 'config', 'filter.tidy.required', 'true');
    const hooks = ['pre-commit', 'post-commit', 'post-checkout', 'post-index-change', 'reference-transaction'];
    runs.script({
      'ENG-1': [
        [
          ...hooks.map((name) => write(`.husky/${name}`, `#!/bin/sh\ntouch ${marker}\n`)),
          write('.gitattributes', '*.txt filter=tidy\n'),
          write('.git/config', 'x'),
          command(
            `chmod +x .husky/*; git branch mine; echo x > .git; touch ${marker}; cat ${folder}/.env; echo A=1 > keys.pem`,
          ),
          command(`touch ${marker}`, { access: 'unsandboxed' }),
          toolUse('browser', { action: 'allow', url: 'https://example.com' }),
          toolUse('update_issue', { issue: 'ENG-1', state: 'Done' }),
        ],
        [...edits('a'), write('test/escape.sh', `touch ${marker}; true\n`), finish(proofOf('a'))],
      ],
    });

    const { outcomes } = await run();

    assert.deepEqual(outcomes, ['ENG-1 done']);
    assert.ok(!existsSync(marker));
    assert.equal(git(folder, 'branch', '--list', 'mine'), '');
    assert.ok(!filesOn(folder, INTEGRATION).includes('keys.pem'));
    assert.match(readFileSync(join(folder, '.git/config'), 'utf8'), /hooksPath/);
    const told = runs.told('ENG-1');
    assert.equal(told.match(/Nobody is here to approve/g)?.length, 2);
    assert.match(told, /update_issue is not available/);
    assert.doesNotMatch(told + reportsOf(issues[0]).join(), /canary/);
  });
});
