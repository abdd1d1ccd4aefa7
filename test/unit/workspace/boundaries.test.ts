import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { toolUse } from '../../stand-ins/anthropic';
import { eventually } from '../../support/eventually';
import { git, gitRepository, initRepository, tempFolder, writeFiles } from '../../support/temp';
import { useChats } from '../chat/fixture';

describe('The file tools', () => {
  const chats = useChats();

  it('refuse whatever lies outside the workspace or in .git, however it is reached', async () => {
    const parent = tempFolder({ 'app/a.txt': 'inside', 'app-sibling/x': 'outside-canary' });
    const folder = initRepository(join(parent, 'app'));
    symlinkSync(join(parent, 'app-sibling'), join(folder, 'door'));
    symlinkSync(join(parent, 'app-sibling/x'), join(folder, 'window'));
    symlinkSync(join(parent, 'app-sibling/unborn'), join(folder, 'broken'));
    symlinkSync(join(folder, '.git'), join(folder, 'git-door'));
    const { calls, call, area } = await chats.start({}, { folder });

    const paths = [
      '../app-sibling/x',
      join(parent, 'app-sibling/x'),
      'door/x',
      'door/new/y',
      'window',
      'broken',
      '.git/config',
      '.GIT/hooks/x',
      'git-door/config',
      'sub/.git',
      'a\0b',
    ];
    for (const path of paths) {
      const results = await calls(
        ['read_file', { file_path: path }],
        ['write_file', { file_path: path, content: 'x' }],
        ['delete_file', { file_path: path }],
        ['move_file', { file_path: 'a.txt', new_path: path }],
        ['list_files', { directory_path: path }],
        ['search_files', { pattern: '.', path }],
      );
      assert.equal(results.length, 6);
      for (const { text } of results)
        assert.match(text, /outside the workspace|inside \.git|broken link|not a path/, path);
    }
    assert.equal((await call('search_files', { pattern: 'outside|inside|repositoryformat' })).text, 'a.txt:1:inside');
    assert.deepEqual(area.changes(), []);
    assert.doesNotMatch(chats.sent(), /outside-canary/);
  });

  it('work in a folder that was opened through a link, and by absolute path', async () => {
    const real = tempFolder({ 'a.txt': 'old' });
    const folder = join(tempFolder(), 'link');
    symlinkSync(real, folder);
    const { edit, acceptAll, text } = await chats.start({}, { folder });
    assert.equal((await edit(join(folder, 'a.txt'), 'old', 'new')).line.subject, 'a.txt');
    await acceptAll();
    assert.equal(text('a.txt'), 'new');
  });

  it('change the right one of two roots, and search both', async () => {
    const folder = tempFolder({ 'api/package.json': '"name": "api"', 'web/package.json': '"name": "web"' });
    const { call, edit, acceptAll, text } = await chats.start(
      {},
      { folder, roots: [join(folder, 'api'), join(folder, 'web')] },
    );
    assert.match((await call('read_file', { file_path: 'package.json' })).text, /root’s name: api, web/);
    assert.equal(
      (await call('search_files', { pattern: 'name' })).text,
      'api/package.json:1:"name": "api"\nweb/package.json:1:"name": "web"',
    );
    await edit('web/package.json', 'name', 'title');
    await acceptAll();
    assert.deepEqual([text('api/package.json'), text('web/package.json')], ['"name": "api"', '"title": "web"']);
  });

  it('do not work without a trusted folder', async () => {
    const { calls, folder } = await chats.start({ 'a.txt': 'a' }, { roots: [] });
    const results = await calls(
      ['read_file', { file_path: join(folder, 'a.txt') }],
      ['list_files', {}],
      ['search_files', { pattern: 'a' }],
    );
    assert.equal(results.length, 3);
    for (const { text } of results) assert.match(text, /No trusted folder/);
  });

  for (const [place, create] of [
    ['a repository', gitRepository],
    ['a plain folder', tempFolder],
  ]) {
    it(`honour ignore files in ${place}, unless asked for an ignored folder`, async () => {
      const folder = create({
        '.gitignore': 'build/\r\n*.log\r\n',
        'src/.gitignore': '!keep.log\ngenerated.ts\n',
        ...Object.fromEntries(
          ['build/out.js', 'a.log', 'src/keep.log', 'src/generated.ts', 'src/a.ts'].map((name) => [name, 'needle']),
        ),
      });
      const { call } = await chats.start({}, { folder });
      assert.equal((await call('list_files')).text, '.gitignore\nsrc/.gitignore\nsrc/a.ts\nsrc/keep.log');
      assert.equal(
        (await call('list_files', { directory_path: 'src', glob: '*.{ts,log}' })).text,
        'src/a.ts\nsrc/keep.log',
      );
      assert.equal((await call('search_files', { pattern: '(?i)NEEDLE', glob: '*.ts' })).text, 'src/a.ts:1:needle');
      assert.equal((await call('list_files', { directory_path: 'build' })).text, 'build/out.js');
    });
  }

  it('list untracked files and nested repositories but not deleted files, and run nothing that git config names', async () => {
    const folder = gitRepository({ gone: '', kept: '' });
    rmSync(join(folder, 'gone'));
    initRepository(writeFiles(join(folder, 'module'), { a: '' }));
    git(folder, 'add', 'module');
    initRepository(writeFiles(join(folder, 'nested'), { b: '' }));
    writeFiles(folder, { fresh: '' });
    git(folder, 'config', 'core.fsmonitor', 'touch ran');
    const { call } = await chats.start({}, { folder });
    assert.equal((await call('list_files')).text, 'fresh\nkept\nmodule/a\nnested/b');
    assert.equal(existsSync(join(folder, 'ran')), false);
  });

  it('list a file in a merge conflict once', async () => {
    const folder = gitRepository({ f: 'base\n' });
    for (const side of ['ours', 'theirs']) {
      git(folder, 'checkout', '-b', side, 'main');
      writeFiles(folder, { f: `${side}\n` });
      git(folder, 'commit', '--all', '--message', side);
    }
    assert.throws(() => git(folder, 'merge', 'ours'));
    const { call } = await chats.start({}, { folder });
    assert.equal((await call('list_files')).text, 'f');
  });

  it('search past a pipe, and up to the size limit', async () => {
    const ofSize = (bytes) => '\nneedle'.padStart(bytes, 'x');
    const files = { a: ofSize(65_536), b: ofSize(10_000_000), c: `needle\n${ofSize(10_000_000)}` };
    const { call, folder } = await chats.start(files);
    if (process.platform !== 'win32') execFileSync('mkfifo', [join(folder, 'a-pipe')]);
    assert.equal(
      (await call('search_files', { pattern: 'needle' })).text,
      'a:2:needle\nb:2:needle\n[Skipped as over 10 MB: c]',
    );
    assert.equal((await call('list_files')).text, 'a\nb\nc');
  });

  it('cap long listings and searches, and say how to get the rest', async () => {
    const many = Array.from({ length: 500 }, (_, n) => [`big/${n}.txt`, 'needle']);
    const { call, folder } = await chats.start({ ...Object.fromEntries(many), 'small/a.txt': '' });
    assert.equal(readdirSync(join(folder, 'big')).length, 500);
    assert.match(
      (await call('list_files')).text,
      /^big\/ \(500 files\)\nsmall\/ \(1 file\)\n\[501 files in all\. List a folder/,
    );
    const rows = (await call('search_files', { pattern: 'needle' })).text.split('\n');
    assert.equal(rows.length, 101);
    assert.match(rows.at(-1), /Narrow/);
  });

  it('search CRLF and UTF-16 files, skip binary ones, and explain a bad pattern', async () => {
    const files = {
      crlf: 'a\r\nword\r\n',
      wide: Buffer.from('\ufeffword\n', 'utf16le'),
      binary: Buffer.from('word\n\0'),
    };
    const { call } = await chats.start(files);
    assert.equal(
      (await call('search_files', { pattern: '^word$' })).text,
      'crlf:2:word\nwide:1:word\n[Skipped as binary for a NUL byte, though they match: binary]',
    );
    assert.match((await call('search_files', { pattern: 'word(' })).text, /Escape/);
  });

  it('stay responsive under a pattern that never ends, and Stop ends it', async () => {
    const { say, chat, transcript } = await chats.start({ f: `${'a'.repeat(60)}!` });
    chats.anthropic.script(toolUse('search_files', { pattern: '^(a+)+$' }));
    const ending = say('Search');
    await eventually(() => transcript.items.at(-1)?.status === 'running');
    // Each of these needs the event loop that the pattern would have frozen.
    for (let round = 0; round < 5; round++) await chat.post('Still there?');
    assert.equal(transcript.items.at(-1).status, 'running');
    await chat.stop();
    assert.equal((await ending).reason, 'stopped');
  });

  it('cut a 5 MB line at 50 KB, and can read on from there', async () => {
    const line = `${'é'.repeat(30_000)}needle${'x'.repeat(5_000_000)}`;
    const { call } = await chats.start({ f: line });
    const first = (await call('read_file', { file_path: 'f' })).text;
    assert.ok(Buffer.byteLength(first) <= 50_000);
    const start_column = Number(/Cut at 50 KB.*start_line 1 and start_column (\d+)/.exec(first)[1]);
    const second = (await call('read_file', { file_path: 'f', start_column })).text;
    const body = (text) => text.split('\n')[0].slice(2);
    assert.ok(line.startsWith(body(first) + body(second)) && body(second).includes('needle'));
    assert.match((await call('search_files', { pattern: 'needle' })).text, /^f:1:…é{60}needlex{174}…$/);
  });

  it('page through a long file without losing a line', async () => {
    const { call } = await chats.start({ f: 'some ordinary text\n'.repeat(5000) });
    const numbers = [];
    for (let start_line = 1; start_line;) {
      const { text } = await call('read_file', { file_path: 'f', start_line });
      numbers.push(...text.match(/^\d+(?=\t)/gm).map(Number));
      start_line = Number(/start_line (\d+)/.exec(text)?.[1]);
    }
    assert.deepEqual(
      numbers,
      Array.from({ length: 5000 }, (_, index) => index + 1),
    );
  });
});
