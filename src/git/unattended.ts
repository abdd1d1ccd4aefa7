import { type Git, gitIn, records } from '../base/git';

/** Without these, a commit would hold what they are there to keep out of it. */
const NEEDED_FILTERS = ['lfs', 'git-crypt'];

/** Gives git for the project's own checkout, or for one of its worktrees. */
export type GitAt = (top: string, gitDir?: string) => Git;

/** Git for a run. It starts none of the project's filters or merge drivers, and can commit where no identity is set. */
export async function unattendedGit(project: string, env: NodeJS.ProcessEnv): Promise<GitAt> {
  const plain = gitIn(project, { env });
  const [drivers, identity] = await Promise.all([
    plain.attempt(['config', '-z', '--name-only', '--get-regexp', '^(filter|merge)\\..+\\.']),
    plain.attempt(['-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT']),
  ]);
  const settings = [
    ...records(drivers.bytes.toString()).flatMap(turnOff),
    ...(identity.ok ? [] : ['user.name=Throughline', 'user.email=throughline@localhost']),
  ];
  return (top, gitDir) => gitIn(top, { env, project, gitDir, settings });
}

/** The model can write .gitattributes, and a driver's command can name a script in the worktree. */
function turnOff(key: string): string[] {
  const [, section, name = '', field] = /^(\w+)\.(.+)\.(\w+)$/.exec(key) ?? [];
  if (section === 'merge') return field === 'driver' ? [`${key}=false`] : [];
  return NEEDED_FILTERS.includes(name) ? [] : [`${key}=`];
}
