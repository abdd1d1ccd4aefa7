import { type Git, gitIn, records } from '../base/git';

/** Without these, a commit would hold what they are there to keep out of it. Each key of git-crypt has a filter. */
export const isNeededFilter = (name: string): boolean => /^(lfs|git-crypt(-.+)?)$/.test(name);

/** With the user's values, git would refuse an agent's line endings, overlook its edits, or tie an index to its folder. */
const FIXED_SETTINGS = ['core.safecrlf=false', 'core.ignoreStat=false', 'core.splitIndex=false'];

/** Undoes what `merge.*` and `branch.*.mergeOptions` can ask for. */
export const PLAIN_MERGE = ['--no-squash', '--no-autostash', '--no-verify-signatures'];

/** Gives git for the project's own checkout, or for one of its worktrees. Each setting is `name=value`. */
export type GitAt = (top: string, gitDir?: string, settings?: string[]) => Git;

/** Git for a run. It starts none of the project's filters or merge drivers, and can commit where no identity is set. */
export async function unattendedGit(project: string, env: NodeJS.ProcessEnv, repository?: string): Promise<GitAt> {
  const plain = gitIn(project, { env, gitDir: repository });
  const [drivers, identity] = await Promise.all([
    plain.attempt(['config', '-z', '--name-only', '--get-regexp', '^(filter|merge)\\..+\\.']),
    plain.attempt(['-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT']),
  ]);
  const settings = [
    ...FIXED_SETTINGS,
    ...records(drivers.bytes.toString()).flatMap(turnOff),
    ...(identity.ok ? [] : ['user.name=Throughline', 'user.email=throughline@localhost']),
  ];
  return (top, gitDir, more = []) => gitIn(top, { env, project, gitDir, settings: [...settings, ...more] });
}

/** The model can write .gitattributes, and a driver's command can name a script in the worktree. */
function turnOff(key: string): string[] {
  const [, section, name = '', field] = /^(\w+)\.(.+)\.(\w+)$/.exec(key) ?? [];
  if (section === 'merge') return field === 'driver' ? [`${key}=false`] : [];
  return isNeededFilter(name) ? [] : [`${key}=`];
}

/** Empty if it is not set. */
export async function settingOf(git: Git, name: string, ...options: string[]): Promise<string> {
  return (await git.attempt(['config', ...options, '--get', name])).bytes.toString().trim();
}
