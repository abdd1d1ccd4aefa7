import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, git, tempFolder, writeFiles } from '../../support/temp';

// Only pushes over HTTP have a REMOTE_USER, so the stand-in's own moves pass.
const preReceive = `#!/bin/sh
[ -n "$REMOTE_USER" ] || exit 0
if [ -s refusal ]; then cat refusal >&2; exit 1; fi
while read -r old new ref; do
  if grep -qxF "$ref" protected 2>/dev/null; then
    echo "error: GH006: Protected branch update failed for $ref." >&2
    echo "error: Changes must be made through a pull request." >&2
    exit 1
  fi
done
`;

const as = (login: string) => ['-c', `user.name=${login}`, '-c', `user.email=${login}@example.com`];

/** A real bare repository. */
export class Bare {
  private trees = new Map<string, string | undefined>();

  constructor(readonly folder: string) {
    mkdirSync(join(folder, 'hooks'), { recursive: true });
    this.git('init', '--quiet', '--bare', '--template=', '--initial-branch=main');
    writeFileSync(join(folder, 'config'), '[receive]\n\tautogc = false\n[gc]\n\tauto = 0\n', { flag: 'a' });
    writeFileSync(join(folder, 'hooks', 'pre-receive'), preReceive, { mode: 0o755 });
  }

  git(...args: string[]) {
    return git(this.folder, ...args);
  }

  /** Nothing packs the refs, so this starts no process. */
  tip(branch: string): string | undefined {
    const file = join(this.folder, 'refs', 'heads', branch);
    return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
  }

  /** Refuses pushes to the branch. */
  protect(branch: string) {
    writeFileSync(join(this.folder, 'protected'), `refs/heads/${branch}\n`, { flag: 'a' });
  }

  /** Refuses every push with these words, as a scan for secrets does. With none, it takes pushes again. */
  rejectPushes(message = '') {
    writeFileSync(join(this.folder, 'refusal'), message && `${message}\n`);
  }

  /** Commits files on a branch, as someone else's push would. A new branch starts from `main`. */
  commit(branch: string, files: Files, { message = 'Change some files', by = 'teammate' } = {}): string {
    return this.inCheckout(this.tip(branch) ?? 'main', (work) => {
      writeFiles(work, files);
      git(work, 'add', '--all');
      git(work, ...as(by), 'commit', '--quiet', '--allow-empty', `--message=${message}`);
      git(work, 'update-ref', `refs/heads/${branch}`, 'HEAD');
      return this.tip(branch)!;
    });
  }

  contains(tip: string, commit: string) {
    return this.git('rev-list', '--count', `${tip}..${commit}`) === '0';
  }

  /** The tree of the two commits' merge. Undefined if they conflict. */
  mergedTree(base: string, head: string): string | undefined {
    const key = `${base} ${head}`;
    try {
      if (!this.trees.has(key)) this.trees.set(key, this.git('merge-tree', '--write-tree', base, head));
    } catch (error) {
      if (error.status !== 1) throw error;
      this.trees.set(key, undefined);
    }
    return this.trees.get(key);
  }

  merge(branch: string, head: string, method: string, message: string, by: string): string {
    const base = this.tip(branch)!;
    const parents = (method === 'merge' ? [base, head] : [base]).flatMap((it) => ['-p', it]);
    const rebase = (work: string) => {
      git(work, ...as(by), 'rebase', '--quiet', '--force-rebase', base);
      return git(work, 'rev-parse', 'HEAD');
    };
    const merged =
      method === 'rebase'
        ? this.inCheckout(head, rebase)
        : this.git(...as(by), 'commit-tree', this.mergedTree(base, head)!, ...parents, '-m', message);
    this.git('update-ref', `refs/heads/${branch}`, merged, base);
    return merged;
  }

  private inCheckout<T>(commit: string, task: (work: string) => T): T {
    const work = tempFolder();
    this.git('worktree', 'add', '--quiet', '--detach', work, commit);
    try {
      return task(work);
    } finally {
      rmSync(work, { recursive: true });
      rmSync(join(this.folder, 'worktrees'), { recursive: true });
    }
  }
}
