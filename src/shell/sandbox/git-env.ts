import { shortKey } from '../../base/storage/files';
import { type Env, gitSettingsEnv } from '../environment';
import type { Network } from '../network/reach';
import type { SessionFolder } from '../session/session-folder';
import { type HiddenFile, keepFromGit } from './hidden-files';
import type { ProjectView } from './project-view';

/** Git's settings for one sandboxed command, as variables. */
export function gitEnv(
  session: SessionFolder,
  shown: ProjectView[],
  hidden: HiddenFile[],
  network: Network,
  changesGit: boolean,
): Env {
  const filters = shown.flatMap(({ project, git }) => {
    const own = hidden.filter((it) => it.project === project);
    return git && own.length > 0 ? keepFromGit(own, git.gitDir, session.make('shared', shortKey(project.top))) : [];
  });
  // The signing key is hidden, and a test suite's own repositories need no signature. A real commit does.
  const signs = !changesGit && network.settings.some(({ tool, text }) => tool === 'git' && /gpgsign/i.test(text));
  const unsigned = ['commit.gpgSign', 'tag.gpgSign'].map((key): [string, string] => [key, 'false']);
  return gitSettingsEnv(network.env, [...filters, ...(signs ? unsigned : [])]);
}
