import assert from 'node:assert/strict';
import { discardsWork, mayRevertFiles } from '../../../src/shell/commands/git-calls';
import { isCheck } from '../../../src/shell/draft/evidence';

const treatmentOf = (command: string) => ({
  alwaysAsks: discardsWork(command.split(' ')),
  needsReview: mayRevertFiles(command),
  spoilsCheck: !isCheck(`${command}; npm test`, false),
});

function treats(title: string, expected: Partial<ReturnType<typeof treatmentOf>>, commands: string[]) {
  it(title, () => {
    const usual = { alwaysAsks: false, needsReview: false, spoilsCheck: false };
    for (const command of commands) assert.deepEqual(treatmentOf(command), { ...usual, ...expected }, command);
  });
}

describe('a git command', () => {
  treats(
    'that reverts files for good always asks, needs a review and spoils a check',
    { alwaysAsks: true, needsReview: true, spoilsCheck: true },
    [
      'git clean -fd',
      'git restore a',
      'git -C web restore a',
      'git checkout a',
      'git checkout -b fix -f',
      'git checkout-index -af',
      'git read-tree -u --reset HEAD',
      'git reset --hard',
      'git stash drop',
      'git switch --discard-changes main',
    ],
  );

  treats('that git can take back needs a review and spoils a check', { needsReview: true, spoilsCheck: true }, [
    'git stash',
    'git stash>/dev/null',
    'git --no-pager stash pop',
    'git checkout -b fix',
    'git switch main',
    'git reset HEAD~',
  ]);

  treats('that removes by force always asks', { alwaysAsks: true }, [
    'git branch -D old',
    'git rm -rf src',
    'git mv -f a b',
    'git worktree remove --force other',
    'git submodule deinit -f lib',
  ]);

  treats('that may revert files needs a review', { needsReview: true }, ['xargs git restore', 'sh -c "git stash"']);
  treats('that applies a patch spoils a check', { spoilsCheck: true }, ['git apply fix.patch']);
  treats('that loses nothing is left alone', {}, [
    'git',
    'git status',
    'git fetch -f',
    'git mv a b',
    'git branch -d a',
  ]);

  it('always asks if its action or an option is known only when it runs', () => {
    assert.deepEqual([discardsWork(['git', undefined]), discardsWork(['git', 'reset', undefined])], [true, true]);
  });

  it('spoils no check by naming a file like an action', () => {
    assert.equal(isCheck('git diff src/reset.ts; npm test', false), true);
  });
});
