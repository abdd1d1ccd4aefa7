import assert from 'node:assert/strict';
import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { shortKey } from '../../../src/base/storage/files';
import { withEitherDriveCase } from '../../../src/base/storage/folder-names';
import { openProjectFolder } from '../../../src/plan/project-folder';
import { tempFolder } from '../../support/temp';
import { useCli } from '../cli/setup';

describe('A folder that is opened through a link', () => {
  const cli = useCli();
  let link: string;
  beforeEach(() => symlinkSync(cli.folder, (link = join(tempFolder(), 'link'))));

  async function chat(args: string[], env = {}) {
    cli.anthropic.script('Yes.');
    const { code, stderr } = await cli.run(['chat', ...args], { env });
    assert.equal(code, 0, stderr);
    return JSON.stringify(cli.anthropic.requests.at(-1).messages);
  }

  async function chatUnderLinksKey() {
    await chat(['Earlier words']);
    const chats = join(cli.env.HOME!, '.local/share/throughline/chats');
    renameSync(join(chats, shortKey(cli.folder)), join(chats, shortKey(link)));
  }

  it('has the same chats by either name', async () => {
    await chat(['--project-dir', link, 'Earlier words']);
    assert.match(await chat(['--continue', 'Later words']), /Earlier words/);
    assert.match(await chat(['--project-dir', link, '--continue', 'Again']), /Later words/);
  });

  it('still has the chats that were kept under the link, and then has them by its real name too', async () => {
    await chatUnderLinksKey();
    assert.match(await chat(['--project-dir', link, '--continue', 'Later words']), /Earlier words/);
    assert.match(await chat(['--continue', 'Again']), /Later words/);
  });

  it('has them in a shell that went through the link', async () => {
    await chatUnderLinksKey();
    assert.match(await chat(['--continue', 'Again'], { PWD: link }), /Earlier words/);
  });

  it('has one key for its plans, and knows the old one', () => {
    const { path, otherPaths } = openProjectFolder(link);
    assert.deepEqual([path, otherPaths], [cli.folder, [link]]);
  });

  it('is also looked for with its drive letter in the other case', () => {
    assert.deepEqual(withEitherDriveCase('c:\\Code'), ['C:\\Code', 'c:\\Code']);
    assert.deepEqual(withEitherDriveCase('/Code'), ['/Code']);
  });
});
