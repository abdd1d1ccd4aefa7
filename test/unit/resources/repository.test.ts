import assert from 'node:assert/strict';
import { surveyRepository } from '../../../src/resources/repository/survey';
import type { Files } from '../../support/temp';
import { lockfiles } from './lockfiles';
import { finds, never, openRepository, owasp, useServices } from './setup';

async function survey(files: Files | undefined, title: string, description = '', secretGlobs: string[] = []) {
  const repository = openRepository(files, secretGlobs);
  await repository.secrets.refresh();
  const result = await surveyRepository(repository, { title, description, labels: [] } as never, never);
  const versions = (list) => list.map(({ name, version }) => `${name} ${version}`);
  return { ...result, relevant: versions(result.relevant), others: versions(result.others) };
}

const savedWith = (files: Record<string, string>, ending: string) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, `\uFEFF${text.replaceAll('\n', ending)}`]));

function npmProject(versions: Record<string, string>, folder = '') {
  const packages = Object.entries(versions).map(([name, version]) => [`node_modules/${name}`, { version }]);
  return {
    [`${folder}package.json`]: JSON.stringify({ dependencies: versions }),
    [`${folder}package-lock.json`]: JSON.stringify({ packages: Object.fromEntries(packages) }),
  };
}

describe('Locked versions', () => {
  for (const [kind, { files, title, relevant, others }] of Object.entries(lockfiles)) {
    it(`come from ${kind}, also when saved with a BOM and CRLF or CR`, async () => {
      for (const saved of [files, savedWith(files, '\r\n'), savedWith(files, '\r')]) {
        const result = await survey(saved, title);
        assert.deepEqual([result.relevant, result.others, result.unreadable], [relevant, others, []]);
      }
    });
  }

  it('name a damaged lockfile, and still use the others', async () => {
    const damaged = { 'Cargo.lock': '<<<<<<< HEAD\n[[package]]', 'a/pnpm-lock.yaml': 'a: [', 'b/yarn.lock': '"a\n  {' };
    const result = await survey({ ...npmProject({ zod: '4.1.0' }), ...damaged }, 'Upgrade zod');
    assert.deepEqual([result.relevant, result.unreadable.sort()], [['zod 4.1.0'], Object.keys(damaged)]);
  });

  it('include what a related file imports, and keep a long list short with the framework in it', async () => {
    const filler = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`lib${index}`, '1.0.0']));
    const files = { ...npmProject({ ...filler, jose: '5.2.0', next: '15.1.0' }), 'src/login.ts': "import 'jose';" };
    const { relevant, others } = await survey(files, 'Login fails');
    assert.deepEqual([relevant, others[0], others.length], [['jose 5.2.0'], 'next 15.1.0', 11]);
  });

  it('recognise a package by the name that people call it', async () => {
    const files = npmProject({ '@prisma/client': '6.0.0', 'react-router': '7.1.0', ms: '2.1.3' });
    const { relevant } = await survey(files, 'Forms break with React Router and Prisma');
    assert.deepEqual(relevant, ['@prisma/client 6.0.0', 'react-router 7.1.0']);
  });

  it('leave out git addresses, vendored projects and withheld files', async () => {
    const files = {
      ...npmProject({ zod: 'git+https://token@git.example/zod.git' }),
      ...npmProject({ zod: '1.0.0' }, 'vendor/old/'),
      ...npmProject({ zod: '2.0.0' }, 'private/'),
    };
    assert.deepEqual((await survey(files, 'Upgrade zod', '', ['private'])).relevant, []);
  });
});

describe('Related files', () => {
  const files = {
    'src/server.ts': 'export const app = 1;',
    'src/auth/sessionStore.ts': '',
    'src/forms.ts': 'export function renderForm() {}',
    'src/billing.py': '',
    'secrets.json': '{"renderForm": 1}',
    'logo.png': new Uint8Array([0, 1]),
  };

  it('are those that the issue names, then those with its symbols or words', async () => {
    const result = await survey(
      files,
      'Sessions expire early',
      'See `renderForm()`, secrets.json and ./src/server.ts:12.',
    );
    assert.deepEqual(result.files, ['src/server.ts', 'src/forms.ts', 'src/auth/sessionStore.ts']);
    assert.deepEqual(result.languages, ['TypeScript', 'Python']);
  });

  it('include the code that holds a quoted route, ahead of docs that do', async () => {
    const routed = { 'README.md': 'POST /notes', 'src/app.js': "app.post('/notes', save);", 'src/other.js': '' };
    for (const description of ['Anyone can call `/notes`.', 'Guard `POST /notes` and `a[0]+(`.']) {
      const { files } = await survey(routed, 'Forged requests', description);
      assert.deepEqual(files.toSorted(), ['README.md', 'src/app.js']);
    }
    assert.equal((await survey(routed, 'Forged requests', '`/notes`')).files[0], 'src/app.js');
  });

  it('are none when nothing fits, or no trusted folder is open', async () => {
    assert.deepEqual((await survey(files, 'Add the new dark theme')).files, []);
    const empty = { languages: [], relevant: [], others: [], files: [], unreadable: [] };
    assert.deepEqual(await survey(undefined, 'Fix src/server.ts'), empty);
  });
});

describe('What the model is told of the repository', () => {
  const services = useServices();

  it('is its languages and versions, and none of its code or paths', async () => {
    services.anthropic.script(finds(owasp));
    const files = { ...npmProject({ express: '4.21.2', pg: '8.13.0' }), 'src/csrf.ts': "import 'express'; // ours" };
    const [window, issue] = [services.open({ files }), services.addIssue()];
    await window.find(issue);

    const told = services.anthropic.requests[0].messages[0].content[0]['text'];
    assert.equal(
      /<repository>\n(.*)\n<\/repository>/s.exec(told)![1],
      'Languages: TypeScript\nDependencies that this issue touches: express 4.21.2\nOther main dependencies: pg 8.13.0',
    );
    assert.doesNotMatch(told, /ours|csrf\.ts/);
    const { files: related, versions } = (await window.saved(issue)).findings!;
    assert.deepEqual([related, versions], [['src/csrf.ts'], ['express 4.21.2']]);
  });
});
