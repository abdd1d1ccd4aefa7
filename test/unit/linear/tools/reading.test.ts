import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { linearToolbox } from '../../../../src/linear/issues/toolbox';
import { proposeRevision } from '../../../../src/workspace/changes/overlay';
import { type Files, tempFolder } from '../../../support/temp';
import { useChat } from './setup';

describe('The agent’s reading of Linear', () => {
  const services = useChat();

  it('offers six tools in under 2.6 KB', async () => {
    const { app, area, secrets } = await services.openChat();
    const definitions = (await linearToolbox(app.credentials)({ area, secrets })).map(({ definition }) => definition);
    assert.deepEqual(Object.fromEntries(definitions.map((it) => [it.name, it['input_schema'].required])), {
      get_issue: ['issue'],
      search_issues: ['query'],
      search_docs: ['query'],
      create_issue: ['title', 'description', 'priority'],
      update_issue: ['issue'],
      comment_on_issue: ['issue', 'body'],
    });
    assert.ok(Buffer.byteLength(JSON.stringify(definitions)) <= 2_600);
  });

  it('gets an issue with its comments and images, without asking', async () => {
    const png = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
    const image = services.linear.addUpload(Buffer.from(png, 'base64'));
    services.workspace.addComment(services.addIssue({ description: `![form](${image})` }), 'Use double submit.');
    const { text, content, line, card } = await (await services.openChat()).call('get_issue', { issue: 'eng-1' });
    assert.match(text, /Add CSRF prevention.*Use double submit/s);
    assert.deepEqual([content.at(-1)!.type, line.subject, card], ['image', 'ENG-1 Add CSRF prevention', undefined]);
  });

  it('searches issues, closed ones included', async () => {
    services.addIssue({ state: 'Done', priority: 2, assignee: null });
    const chat = await services.openChat();
    const { text } = await chat.call('search_issues', { query: 'csrf' });
    assert.equal(text, 'ENG-1 Add CSRF prevention (Done, High, unassigned)\n  The form has no token.');
    assert.match((await chat.call('search_issues', { query: 'zebra' })).text, /Try fewer or other words/);
  });

  it('tells the model what to do when Linear is not connected or cannot be reached', async () => {
    const unconnected = await services.openChat({ connected: false });
    assert.match((await unconnected.call('get_issue', { issue: 'ENG-1' })).text, /Ask the user to connect Linear/);
    services.linear.goOffline();
    assert.match((await (await services.openChat()).call('search_issues', { query: 'a' })).text, /Tell the user/);
  });
});

describe('search_docs', () => {
  const services = useChat();
  const citations = (text: string) => [...text.matchAll(/^\[\d\] (.*)/gm)].map(([, citation]) => citation);
  const searchDocs = async (files: Files | undefined, query: string, options = {}) =>
    (await (await services.openChat({ files, ...options })).call('search_docs', { query })).text;

  const guide =
    '# Guide\n\nWelcome.\n\n## Deploying\n\nRun the script.\n\n```sh\n# then\n./ship\n```\n\n## Testing\n\nUse mocha.\n';

  it('ranks passages of both kinds, and cites path and lines or the document’s address', async () => {
    const { url } = services.workspace.addDocument({
      title: 'Runbook',
      content: 'Never deploy on a Friday, or at night.',
    });
    const text = await searchDocs({ 'docs/guide.md': guide, 'src/deploy.ts': 'deploy()' }, 'deploy script');
    assert.deepEqual(citations(text), ['docs/guide.md:5-12', `Runbook, ${url}`]);
    assert.match(text, /## Deploying\n\nRun the script\.\n\n```sh\n# then\n\.\/ship\n```\n\n\[2\]/);
  });

  it('gives the same lines for CRLF, a BOM and UTF-16', async () => {
    const windows = `\uFEFF${guide.replaceAll('\n', '\r\n')}`;
    for (const saved of [windows, Buffer.from(windows, 'utf16le')]) {
      assert.equal(await searchDocs({ 'guide.md': saved }, 'mocha'), await searchDocs({ 'guide.md': guide }, 'mocha'));
    }
  });

  it('finds words whatever their case, accents, ending or script', async () => {
    const files = {
      'a.md': 'Le DÉPLOIEMENT',
      'b.rst': 'Retries are logged',
      'c.md': '認証の設定について',
      'd.md': 'Input validation',
      README: 'Call refreshToken',
    };
    const chat = await services.openChat({ files });
    for (const [query, file] of [
      ['deploiement', 'a.md'],
      ['retry logging', 'b.rst'],
      ['認証', 'c.md'],
      ['validate', 'd.md'],
      ['token', 'README'],
    ]) {
      assert.deepEqual(citations((await chat.call('search_docs', { query })).text), [`${file}:1`]);
    }
  });

  it('reads no withheld, ignored or linked file, and cannot be used to guess a secret', async () => {
    const chat = await services.openChat({
      files: {
        '.env': 'API_TOKEN=canary7f3a9c1e5b\n',
        '.gitignore': 'build/\n',
        'docs/secrets.txt': 'rollout withheld',
        'build/notes.md': 'rollout ignored',
        'notes.md': 'The key is canary7f3a9c1e5b.',
      },
    });
    symlinkSync(join(tempFolder({ 'out.md': 'rollout outside' }), 'out.md'), join(chat.folder!, 'link.md'));
    for (const query of ['rollout', 'canary7f'])
      assert.match((await chat.call('search_docs', { query })).text, /^No passage/);
  });

  it('sees staged edits', async () => {
    const chat = await services.openChat({ files: { 'guide.md': guide } });
    const { change } = await proposeRevision(chat.area, join(chat.folder!, 'guide.md'), () => 'Use vitest.\n');
    chat.area.put(change);
    assert.equal((await chat.call('search_docs', { query: 'vitest mocha' })).text, '[1] guide.md:1\nUse vitest.');
  });

  it('searches one place and says so when the other is out of reach', async () => {
    services.workspace.addDocument({ title: 'Runbook', content: 'Use mocha.' });
    assert.match(await searchDocs(undefined, 'mocha'), /^\[1\] Runbook.*No trusted folder/s);
    assert.match(await searchDocs({ 'a.md': guide }, 'mocha', { connected: false }), /^\[1\] a\.md.*not connected/s);
  });

  it('keeps to short passages in a huge line, and lets no document fill the list', async () => {
    const text = await searchDocs({ 'big.md': 'mocha tests '.repeat(100_000), 'small.md': 'And mocha.' }, 'mocha');
    assert.deepEqual(citations(text).sort(), ['big.md:1', 'big.md:1', 'big.md:1', 'small.md:1']);
    assert.ok(text.length < 5_000);
  });
});
