import assert from 'node:assert/strict';
import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gitIn } from '../../../src/base/git';
import { commitFiles, mergeAsUser } from '../../../src/git/commit-files';
import { messageStyleOf, subjectIn } from '../../../src/git/message-style';
import { cleanEnv, git, gitRepository, writeFiles } from '../../support/temp';

describe('Committing for the user', () => {
  function withScript(folder: string, name: string, script: string) {
    writeFiles(folder, { [name]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(folder, name), 0o755);
    return join(folder, name);
  }

  it('commits only the chosen files, with their hooks and signing, and only once', async () => {
    const folder = gitRepository({ 'a.txt': '1', 'gone.txt': '1', 'half.txt': '1' });
    git(writeFiles(folder, { 'half.txt': '2' }), 'add', 'half.txt');
    writeFiles(folder, { 'a.txt': '2', 'half.txt': '3', '[id].txt': 'new', 'i.txt': 'theirs' });
    rmSync(join(folder, 'gone.txt'));
    withScript(folder, '.git/hooks/commit-msg', 'echo "Hooked: yes" >> "$1"');
    const signer = 'cat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo a-signature';
    git(folder, 'config', 'gpg.program', withScript(folder, '.git/sign', signer));
    git(folder, 'config', 'commit.gpgSign', 'true');

    const chosen = { paths: ['a.txt', 'gone.txt', '[id].txt'], message: '#1 is kept' };
    assert.equal(await commitFiles(folder, cleanEnv(), chosen), git(folder, 'rev-parse', 'HEAD'));
    assert.equal(
      git(folder, 'show', '--format=', '--name-status', '--no-renames'),
      'A\t[id].txt\nM\ta.txt\nD\tgone.txt',
    );
    assert.match(
      git(folder, 'cat-file', 'commit', 'HEAD'),
      /Demo user[^]*gpgsig a-signature\n\n#1 is kept\nHooked: yes/,
    );
    assert.deepEqual(
      [git(folder, 'status', '--short'), git(folder, 'show', ':half.txt')],
      ['MM half.txt\n?? i.txt', '2'],
    );
    assert.equal(await commitFiles(folder, cleanEnv(), chosen), undefined);
  });

  it('shows why a hook refused, and leaves all as it was', async () => {
    const folder = writeFiles(gitRepository({ 'a.txt': '1' }), { 'a.txt': '2', 'new.txt': 'new' });
    withScript(folder, '.git/hooks/pre-commit', 'echo "Lint failed"; exit 1');
    await assert.rejects(
      commitFiles(folder, cleanEnv(), { paths: ['a.txt', 'new.txt'], message: 'Try' }),
      /Lint failed/,
    );
    assert.equal(git(folder, 'status', '--short'), ' M a.txt\n?? new.txt');
  });

  it('leaves a merge’s conflicts to the user, and commits nothing until it is finished', async () => {
    const folder = gitRepository({ 'a.txt': '1', 'b.txt': '1' });
    const commit = (text: string) =>
      commitFiles(writeFiles(folder, { 'a.txt': text }), cleanEnv(), { paths: ['a.txt'], message: text });
    const theirs = await commit('theirs');
    git(folder, 'reset', '--hard', 'HEAD^');
    await commit('ours');
    await assert.rejects(mergeAsUser(folder, cleanEnv(), theirs, 'Merge main'), /conflicts in a\.txt/);
    await assert.rejects(commit('both'), /A merge is under way/);
  });

  it('words a subject as the repository does', async () => {
    for (const [history, title, subject] of [
      [['feat(api): add a', 'fix: mend b'], 'Add a form.', 'feat: add a form'],
      [['feat: add a', 'chore!: drop b'], 'Fix CSRF check', 'fix: CSRF check'],
      [['feat(ENG-1): Add a', 'fix(ENG-2): Mend b'], 'add a form', 'feat(ENG-42): Add a form'],
      [['ENG-1: Add a', 'OPS-2: Mend b'], 'Add a form', 'ENG-42: Add a form'],
      [['[ENG-1] Add a', '[ENG-2] Mend b'], 'iOS form', '[ENG-42] iOS form'],
      [['Add a', 'fix: mend b'], 'add a form', 'Add a form'],
    ] as const) {
      const folder = gitRepository();
      for (const message of history) git(folder, 'commit', '--allow-empty', `--message=${message}`);
      const style = await messageStyleOf(gitIn(folder, { env: cleanEnv() }));
      assert.equal(subjectIn(style, { title, identifier: 'ENG-42' }), subject);
    }
  });
});
