import type { Invocation } from '../types';

const VARIABLE = /^\w+=/;
const TAKES_A_VALUE = /^(-C|-c|--git-dir|--work-tree|--namespace)$/;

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

/** Whether the call is one of git's ways to throw uncommitted work, or commits, away. */
export function discardsWork(call: Invocation): boolean {
  const words = gitArguments(call);
  if (!words?.length) return false;
  const [action, ...rest] = words;
  const has = (option: RegExp): boolean => rest.some((word) => word === undefined || option.test(word));
  const isForced = has(/^(-[a-zA-Z]*f[a-zA-Z]*|--force.*|--discard-changes)$/);
  switch (action) {
    case undefined:
    case 'clean':
    case 'restore':
    case 'checkout-index':
    case 'read-tree':
      return true;
    // A branch's name and a file's look alike.
    case 'checkout':
      return isForced || rest[0] !== '-b';
    case 'reset':
      return has(/^--(hard|merge|keep)$/);
    case 'stash':
      return has(/^(drop|clear)$/);
    case 'branch':
      return isForced || has(/^-[DM]$/);
    case 'switch':
    case 'rm':
    case 'mv':
    case 'worktree':
    case 'submodule':
      return isForced;
    default:
      return false;
  }
}
