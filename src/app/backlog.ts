import type { Failure } from '../base/failure';
import { createRepository } from '../git/project-git';
import { openProjectFolder } from '../plan/project-folder';
import type { BacklogHost } from '../runs/host';
import { storedScope } from '../runs/scheduling/scope';
import type { Root } from '../workspace/disk/guard';
import { type App, appIn } from './app';
import { gitOptionsOf, proofHostOf } from './proof';
import { toolsFor } from './tools';

/** What backlog runs need in one folder, whose `path` is real. `onNewer` hears of a record that a newer version saved. */
export function backlogHostOf(
  app: App,
  root: Root,
  { offerResume, onNewer }: Pick<BacklogHost, 'offerResume'> & { onNewer?: (failure: Failure) => void },
): BacklogHost {
  const { credentials, secrets, store, model } = app;
  const { path } = root;
  return {
    ...proofHostOf(app, path, onNewer),
    secrets,
    store,
    model,
    offerResume,
    scope: storedScope(store, path),
    tracker: credentials.tracker,
    workspace: appIn(app, root).workspace,
    folder: openProjectFolder(path),
    pullRequests: () => app.pullRequests(path),
    createRepository: (paths) => createRepository(gitOptionsOf(app, path), paths),
    toolbox: (runner, browser, answerer) => toolsFor('attempt', app, { runner, browser, answerer }),
    maxFetches: () => app.setting('maxFetches'),
  };
}
