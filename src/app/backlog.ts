import { basename, join } from 'node:path';
import type { Failure } from '../base/failure';
import { repositoryOf } from '../base/git-directory';
import { dataFolder } from '../base/storage/files';
import { folderKey } from '../base/storage/folder-names';
import { createBrowserServices } from '../browser/create-browser';
import { createRepository, openProjectGit } from '../git/project-git';
import { openProjectFolder } from '../plan/project-folder';
import type { BacklogHost } from '../runs/host';
import { createRunStore } from '../runs/run-store';
import { storedPermissions } from '../shell/commands/permissions';
import type { Shell } from '../shell/types';
import type { Root } from '../workspace/disk/guard';
import { type Secrets } from '../workspace/secrets/secrets';
import { type App, appIn } from './app';
import { shellIn, toolsFor } from './tools';

/** What backlog runs need in one folder, whose `path` is real. `onNewer` hears of a record that a newer version saved. */
export function backlogHostOf(
  app: App,
  root: Root,
  { offerResume, onNewer }: Pick<BacklogHost, 'offerResume'> & { onNewer?: (failure: Failure) => void },
): BacklogHost {
  const { credentials, secrets, store, model } = app;
  const { path } = root;
  const key = folderKey(path);
  // Beside the data folder and not in it, since that one is hidden from commands.
  const gitOptions = { root: path, env: credentials.env(), worktrees: join(`${dataFolder()}-worktrees`, key) };
  const shellAt = (top: string): Shell =>
    shellIn(app, { roots: () => [top], standsFor: repositoryOf(path)?.top ?? path });
  return {
    secrets,
    store,
    model,
    offerResume,
    tracker: credentials.tracker,
    workspace: appIn(app, root).workspace,
    folder: openProjectFolder(path),
    runs: createRunStore(join(dataFolder(), 'runs', key), onNewer),
    git: () => openProjectGit(gitOptions),
    createRepository: (paths) => createRepository(gitOptions, paths),
    sandboxProblem: () => shellAt(path).sandboxProblem(),
    toolbox: (runner, browser) => toolsFor('attempt', app, { runner, browser }),
    openCheckoutTools({ top, folder }) {
      const { workspace, secrets: own } = appIn(app, { name: basename(path), path: folder, seenAt: path });
      return {
        ...createBrowserServices(workspace, () => app.setting('browser.path')),
        workspace,
        secrets: withUsers(own, secrets),
        shell: shellAt(top),
        permissions: storedPermissions(store, () => [path]),
      };
    },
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
