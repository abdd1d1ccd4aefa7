import { basename, join } from 'node:path';
import type { Failure } from '../base/failure';
import { repositoryOf } from '../base/git-directory';
import type { Settings } from '../base/settings';
import { dataFolder } from '../base/storage/files';
import { folderKey } from '../base/storage/folder-names';
import { createStore } from '../base/storage/store';
import { createBrowserServices } from '../browser/create-browser';
import type { ProjectGit } from '../git/project-git';
import { createRepository, openProjectGit } from '../git/project-git';
import type { Worktree } from '../git/worktrees';
import type { ProjectFolder } from '../plan/project-file';
import { openProjectFolder } from '../plan/project-folder';
import { storedPermissions } from '../shell/commands/permissions';
import { createShell } from '../shell/shell';
import type { Shell } from '../shell/shell-type';
import { createDiskWorkspace } from '../workspace/disk/workspace';
import { createSecrets, type Secrets } from '../workspace/secrets/secrets';
import type { CheckoutTools } from './checkout';
import type { RunStore } from './run-store';
import { createRunStore } from './run-store';

export interface BacklogOptions {
  /** The real path of the project's folder. */
  root: string;
  /** The folder with the built workers. */
  dist: string;
  env: NodeJS.ProcessEnv;
  /** Those of the user's checkout. */
  secrets: Secrets;
  ownKeys: () => string[];
  /** Tells the user of a record that a newer version saved. */
  onNewer?: (failure: Failure) => void;
  setting: <Key extends 'secretFiles' | 'commands.allowedHosts' | 'browser.path'>(key: Key) => Settings[Key];
}

interface LocalServices {
  folder: ProjectFolder;
  runs: RunStore;
  git(): Promise<ProjectGit | undefined>;
  createRepository(paths: string[]): Promise<void>;
  sandboxProblem(): Promise<string | undefined>;
  openCheckoutTools(worktree: Worktree): CheckoutTools;
}

/** What any host needs for backlog runs in one folder. */
export function createLocalServices(options: BacklogOptions): LocalServices {
  const { root, env } = options;
  const key = folderKey(root);
  // Beside the data folder and not in it, since that one is hidden from commands.
  const gitOptions = { root, env, worktrees: join(`${dataFolder()}-worktrees`, key) };
  return {
    folder: openProjectFolder(root),
    runs: createRunStore(join(dataFolder(), 'runs', key), options.onNewer),
    git: () => openProjectGit(gitOptions),
    createRepository: (paths) => createRepository(gitOptions, paths),
    sandboxProblem: () => shellIn(root, options).sandboxProblem(),
    openCheckoutTools: (worktree) => openCheckoutTools(worktree, options),
  };
}

function shellIn(top: string, { root, dist, env, ownKeys, setting }: BacklogOptions): Shell {
  const allowedHosts = (): string[] => setting('commands.allowedHosts');
  const secretGlobs = (): string[] => setting('secretFiles');
  const standsFor = repositoryOf(root)?.top ?? root;
  return createShell({ roots: () => [top], dist, env, ownKeys, allowedHosts, secretGlobs, standsFor });
}

function openCheckoutTools({ top, folder }: Worktree, options: BacklogOptions): CheckoutTools {
  const { root, dist, ownKeys, setting } = options;
  const roots = [{ name: basename(root), path: folder, seenAt: root }];
  const workspace = createDiskWorkspace({ roots: () => roots, searchWorker: join(dist, 'search-worker.js') });
  const own = createSecrets({ workspace, extraGlobs: () => setting('secretFiles'), ownKeys });
  return {
    ...createBrowserServices(workspace, () => setting('browser.path')),
    workspace,
    secrets: withUsers(own, options.secrets),
    shell: shellIn(top, options),
    permissions: storedPermissions(createStore(dataFolder()), () => [root]),
  };
}

/** With no sandbox, a command can read the secret files of the user's checkout too. */
function withUsers(own: Secrets, users: Secrets): Secrets {
  // No command can change those, so they are not read again after each.
  let scan: Promise<void> | undefined;
  return {
    async refresh(signal) {
      await Promise.all([own.refresh(signal), (scan ??= users.refresh())]);
    },
    withholds: (place) => own.withholds(place),
    values: () => [...own.values(), ...users.values()],
    learn: (values) => own.learn(values),
    redact: (text) => users.redact(own.redact(text)),
  };
}
