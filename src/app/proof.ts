import { basename, join } from 'node:path';
import type { Failure } from '../base/failure';
import { repositoryOf } from '../base/git-directory';
import { dataFolder } from '../base/storage/files';
import { folderKey } from '../base/storage/folder-names';
import { createBrowserServices } from '../browser/create-browser';
import type { Prover } from '../chat/prove';
import { type GitOptions, openProjectGit } from '../git/project-git';
import type { ProofHost } from '../proof/checker';
import { machineOf } from '../proof/commands/find';
import { storedCommandChoice } from '../proof/project-commands';
import { createRunStore, type RunStore } from '../runs/run-store';
import { storedPermissions } from '../shell/commands/permissions';
import type { Secrets } from '../workspace/secrets/secrets';
import { type App, appIn } from './app';
import { limitsOf } from './options';
import { shellIn } from './tools';

export function gitOptionsOf({ credentials }: App, path: string): GitOptions {
  // Beside the data folder and not in it, since that one is hidden from commands.
  return { root: path, env: credentials.env(), worktrees: join(`${dataFolder()}-worktrees`, folderKey(path)) };
}

/** What checks need in one folder, whose `path` is real. `onNewer` hears of a record that a newer version saved. */
export function proofHostOf(
  app: App,
  path: string,
  onNewer?: (failure: Failure) => void,
): ProofHost & { runs: RunStore } {
  const { credentials, store } = app;
  const runs = createRunStore(join(dataFolder(), 'runs', folderKey(path)), onNewer);
  return {
    path,
    runs,
    evidence: runs,
    locks: runs,
    installs: join(`${dataFolder()}-installs`, folderKey(path)),
    commands: storedCommandChoice(store, path),
    permissions: storedPermissions(store, () => [path]),
    machine: () => machineOf(path, credentials.env()),
    git: () => openProjectGit(gitOptionsOf(app, path)),
    sandboxProblem: () => shellIn(app, { roots: () => [path] }).sandboxProblem(),
    openCheckoutTools({ top, folder }, extras) {
      const { workspace, secrets } = appIn(app, { name: basename(path), path: folder, seenAt: path });
      const standsFor = repositoryOf(path)?.top ?? path;
      return {
        ...createBrowserServices(workspace, () => app.setting('browser.path')),
        workspace,
        secrets: withUsers(secrets, app.secrets),
        shell: shellIn(app, { roots: () => [top], checkout: () => ({ ...extras(), standsFor }) }),
      };
    },
  };
}

/** What "Prove" needs in a chat. */
export function proverOf(app: App): Prover {
  const modelId = app.setting('model');
  return {
    modelId,
    model: () => app.model(modelId),
    limits: () => limitsOf(app),
    hostIn: (it) => proofHostOf(app, it),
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
