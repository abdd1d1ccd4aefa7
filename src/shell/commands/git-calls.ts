import type { Invocation } from '../types';

const VARIABLE = /^\w+=/;
const TAKES_A_VALUE = /^(-C|-c|--git-dir|--work-tree|--namespace)$/;
const FORCE = /^(-[a-zA-Z]*f[a-zA-Z]*|--force.*|--discard-changes)$/;

const has = (words: Invocation, option: RegExp): boolean => words.some((it) => it === undefined || option.test(it));
const isForced = (words: Invocation): boolean => has(words, FORCE);

/** The actions that can take uncommitted work out of the files, each with the arguments that lose it for good. */
const REVERTS = new Map<string, (words: Invocation) => boolean>([
  ...['clean', 'restore', 'checkout-index', 'read-tree'].map((action) => [action, () => true] as const),
  // A branch's name and a file's look alike.
  ['checkout', (words) => isForced(words) || words[0] !== '-b'],
  ['reset', (words) => has(words, /^--(hard|merge|keep)$/)],
  ['stash', (words) => has(words, /^(drop|clear)$/)],
  ['switch', isForced],
]);
const NAMES_A_REVERT = new RegExp(`\\bgit\\b.*\\b(${[...REVERTS.keys()].join('|')})\\b`);

/** The words after the program's name and git's own options, if the call is one of git. */
function gitArguments(call: Invocation): Invocation | undefined {
  const start = call.findIndex((word) => !VARIABLE.test(word ?? '') && word !== 'env' && word !== 'command');
  if (!/(^|\/)git$/.test(call[start] ?? '')) return undefined;
  let next = start + 1;
  while (call[next]?.startsWith('-')) next += TAKES_A_VALUE.test(call[next] ?? '') ? 2 : 1;
  return call.slice(next);
}

/** Whether a call may write in the git directory. Tests, builds and install scripts have no need to. */
export function changesGit(call: Invocation): boolean {
  return gitArguments(call) !== undefined || (/^(npm|pnpm|yarn)$/.test(call[0] ?? '') && call[1] === 'version');
}

/** Whether the call can take uncommitted work out of the files, even if git keeps it, as in a stash. */
export const revertsFiles = (call: Invocation): boolean => REVERTS.has(gitArguments(call)?.[0] ?? '');

/** The same for a command's text. It errs towards yes, so as to see git behind `xargs` or `sh -c` too. */
export const mayRevertFiles = (command: string): boolean => NAMES_A_REVERT.test(command);

/** Whether the call is one of git's ways to throw uncommitted work, or commits, away for good. */
export function discardsWork(call: Invocation): boolean {
  const words = gitArguments(call);
  if (!words?.length) return false;
  const [action, ...rest] = words;
  if (action === undefined) return true;
  if (action === 'branch') return isForced(rest) || has(rest, /^-[DM]$/);
  return REVERTS.get(action)?.(rest) ?? (/^(rm|mv|worktree|submodule)$/.test(action) && isForced(rest));
}
