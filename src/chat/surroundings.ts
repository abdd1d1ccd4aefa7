import { sep } from 'node:path';
import { gitIn } from '../base/git';
import { repositoryOf } from '../base/git-directory';
import { quoted } from '../base/quoted';
import { shorten } from '../base/text';
import { timeLimit, untilAborted } from '../base/waiting';
import { printable } from '../workspace/tools/files';
import type { Workspace } from '../workspace/workspace';

const MAX_ROWS = { changed: 20, top: 40 };
const ROW_BYTES = 200;
/** What a huge repository has not said by then is left out, and the model can ask for it. */
const PATIENCE_MS = 3_000;
const SYSTEMS: Partial<Record<NodeJS.Platform, string>> = { linux: 'Linux', darwin: 'macOS', win32: 'Windows' };

interface Commands {
  setUp: string | undefined;
  checks: string[];
}

/** `files` are those of the root, by their paths from it. */
type FindCommands = (root: string, files: string[]) => Promise<Commands>;

/**
 * Says where an agent is, which saves it its first few steps. It never fails: what cannot be learnt is left out. `branch`
 * is for a fresh checkout, about which git need not be asked.
 */
export async function describeSurroundings(
  workspace: Workspace,
  findCommands: FindCommands,
  branch?: string,
): Promise<string> {
  const signal = timeLimit(PATIENCE_MS);
  const orNothing = <T>(task: Promise<T>): Promise<T | undefined> => untilAborted(task, signal).catch(() => undefined);
  const names = workspace.rootNames();

  async function describeRoot(root: string, index: number): Promise<(string | false | undefined)[]> {
    const status = branch ? `Branch: ${branch}` : orNothing(gitStatus(root, signal));
    const listed = await orNothing(workspace.list(root, signal));
    const files = listed?.map((file) => file.slice(root.length + 1).replaceAll(sep, '/'));
    const { setUp, checks = [] } = (files && (await orNothing(findCommands(root, files)))) ?? {};
    return [
      names.length > 1 && `\nRoot: ${names[index] ?? ''}`,
      await status,
      files && `Top of the tree: ${some(topOf(files), MAX_ROWS.top).join(', ') || 'no files'}`,
      setUp && `Set-up command: ${setUp}`,
      ...checks.map((command) => `Check command: ${command}`),
    ];
  }

  const now = new Date();
  const today = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  const facts = [
    `System: ${SYSTEMS[process.platform] ?? process.platform} ${process.arch}`,
    `Date: ${today}`,
    ...(await Promise.all(workspace.rootPaths().map(describeRoot))).flat(),
  ];
  return quoted('surroundings', facts.filter(Boolean).join('\n'), 'when="at the start of this conversation"');
}

async function gitStatus(root: string, signal: AbortSignal): Promise<string> {
  if (!repositoryOf(root)) return 'It is not a git repository.';
  const git = gitIn(root, { settings: ['color.status=false', 'status.relativePaths=true', 'core.quotePath=false'] });
  const args = ['status', '--short', '--branch', '--no-ahead-behind', '--untracked-files=normal', '--', '.'];
  const [head = '', ...changed] = (await git(args, { signal })).split('\n');
  const branch = `Branch: ${head.replace(/^## |\.\.\..*/g, '')}`;
  return [branch, `Changed files:${changed.length > 0 ? '' : ' none'}`, ...some(changed, MAX_ROWS.changed)].join('\n');
}

/** Folders first. */
function topOf(files: string[]): string[] {
  const names = [...new Set(files.map((file) => file.slice(0, file.indexOf('/') + 1) || file))].sort();
  return names.sort((a, b) => Number(b.endsWith('/')) - Number(a.endsWith('/'))).map(printable);
}

function some(rows: string[], most: number): string[] {
  const shown = rows.slice(0, most).map((row) => shorten(row, ROW_BYTES));
  return rows.length > most ? [...shown, `and ${rows.length - most} more`] : shown;
}
