import assert from 'node:assert/strict';
import { join } from 'node:path';
import { openProjectGit } from '../../../src/git/project-git';
import { findChecks, findSetUp } from '../../../src/proof/commands/find';
import { findWeakenings } from '../../../src/proof/rules/weakening';
import { treeAt } from '../../../src/proof/tree';
import { cleanEnv, git, gitRepository, tempFolder, writeFiles } from '../../support/temp';

describe('A package of a workspace', () => {
  it('is installed from the top, and answers for the tests above it', async () => {
    const folder = gitRepository({
      'pnpm-workspace.yaml': 'packages: [apps/*]\n',
      'pnpm-lock.yaml': '',
      'src/app.test.js': "it('adds', () => {\n  assert(add(1, 1) === 2);\n});",
      'apps/web/package.json': `\ufeff${JSON.stringify({ scripts: { test: 'mocha' } })}`,
    });
    writeFiles(folder, { 'src/app.test.js': '' });
    git(folder, 'commit', '-am', 'Change');
    const web = (await openProjectGit({ root: join(folder, 'apps/web'), worktrees: tempFolder(), env: cleanEnv() }))!;
    const [before, after] = [await treeAt(web, 'HEAD~'), await treeAt(web, 'HEAD')];
    const machine = { id: '', has: () => true };

    const change = { before, after, files: await web.changes('HEAD~', 'HEAD') };
    const found = await findWeakenings(change, { checkCommands: ['pnpm test'], earlierProofs: [] });

    assert.deepEqual(
      found.map(({ path, kind }) => [path, kind]),
      [['../../src/app.test.js', 'weakened']],
    );
    assert.equal((await findSetUp(before, machine))?.command, 'cd ../../ && pnpm install --frozen-lockfile');
    assert.deepEqual(await findChecks(before, machine), { commands: ['pnpm test'] });
  });
});
