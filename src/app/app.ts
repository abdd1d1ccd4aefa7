import { join } from 'node:path';
import { createAnthropicModel } from '../agent/anthropic/model';
import type { Model } from '../agent/model';
import type { Endpoint } from '../base/connections/endpoint';
import type { Network } from '../base/connections/network';
import { overriding, type Setting, type Settings } from '../base/settings';
import type { Store } from '../base/storage/store';
import { createGitHubAccess, type GitHubCredentials } from '../github/access';
import type { PullRequests } from '../github/pull-requests';
import type { Sources } from '../instructions/levels';
import type { Outbox } from '../linear/issues/outbox';
import type { Tracker } from '../linear/tracker';
import { commandEnv, type Env } from '../shell/environment';
import type { Root } from '../workspace/disk/guard';
import { createDiskWorkspace, type DiskOptions } from '../workspace/disk/workspace';
import { createSecrets, type Secrets } from '../workspace/secrets/secrets';
import type { Workspace } from '../workspace/workspace';

/** How a host reaches the services. Each is asked at every use, so a new key applies at once, and a missing one throws. */
export interface Credentials {
  endpoint(service: 'anthropic'): Endpoint | Promise<Endpoint>;
  tracker: () => Promise<Tracker>;
  outbox: () => Promise<Outbox>;
  /** Without this, only the login of `gh` is used. */
  github?: GitHubCredentials;
  /** Every key that the host has seen, for redaction. */
  seen(): string[];
  /** The user's environment, with the proxy and the certificates, for the programs that we start. */
  env(): NodeJS.ProcessEnv;
  network?: Network;
  /** The id or key of the Linear team for new issues. */
  defaultTeam?: string;
}

interface AppOptions extends Pick<DiskOptions, 'roots' | 'encodings' | 'buffers'> {
  settings: Setting;
  credentials: Credentials;
  store: Store;
  /** The folder with the built workers. */
  dist: string;
}

/** What all features share. The other files of this folder make a chat, a run, a plan or research from it. */
export interface App extends Pick<AppOptions, 'credentials' | 'store' | 'dist'> {
  setting: Setting;
  workspace: Workspace;
  secrets: Secrets;
  model: (id: string) => Promise<Model>;
  /** Those of the git repository that holds this folder of the user's. */
  pullRequests: (folder: string) => Promise<PullRequests>;
}

/** Puts the product together for the editor or the command line. It sends nothing, starts nothing and needs no key. */
export function createApp({ settings: setting, credentials: given, store, dist, ...files }: AppOptions): App {
  const folders = (): string[] => files.roots().map(({ path }) => path);
  const access = createGitHubAccess(given.github ?? { variable: () => undefined }, () => given.env(), folders);
  const credentials = { ...given, seen: () => [...given.seen(), ...access.seen()] };
  const workspace = createDiskWorkspace({ ...files, searchWorker: join(dist, 'search-worker.js') });
  const extraGlobs = (): string[] => setting('secretFiles');
  const secrets = createSecrets({ workspace, extraGlobs, ownKeys: () => credentials.seen() });
  // A model is kept, so that it connects and looks its limits up only once.
  const models = new Map<string, Model>();

  async function model(id: string): Promise<Model> {
    const args = [await credentials.endpoint('anthropic'), id, setting('prices')] as const;
    const key = JSON.stringify(args);
    const made = models.get(key) ?? createAnthropicModel(...args, store);
    models.set(key, made);
    return made;
  }

  // These are kept too, for the replies that make polling free.
  const repositories = new Map<string, PullRequests>();

  async function pullRequests(folder: string): Promise<PullRequests> {
    const { createPullRequests } = await import('../github/pull-requests');
    const { tracker, network } = credentials;
    const env = (): Env => keylessEnv(credentials);
    const fetch = network?.fetch ?? globalThis.fetch;
    const made =
      repositories.get(folder) ?? createPullRequests({ folder, access, env, fetch, store, secrets, tracker });
    repositories.set(folder, made);
    return made;
  }
  return { setting, credentials, store, dist, workspace, secrets, model, pullRequests };
}

/** The user's environment for git, whose hooks may run code that the model wrote. */
export const keylessEnv = (credentials: Credentials): Env => commandEnv(credentials.env(), credentials.seen());

/** Where a chat finds its instructions and skills. */
export function sourcesOf({ workspace, secrets, credentials }: App): Sources {
  const env = credentials.env();
  return { workspace, secrets, home: process.platform === 'win32' ? env.USERPROFILE : env.HOME };
}

/** The same keys, settings and store, with one other folder as the workspace. */
export function appIn({ setting, credentials, store, dist }: App, root: Root): App {
  const roots = [root];
  return createApp({ settings: setting, credentials, store, dist, roots: () => roots });
}

/** The app with some settings replaced, as by flags. */
export function withSettings<T extends App>(app: T, values: Partial<Settings>): T {
  return { ...app, setting: overriding(app.setting, values) };
}
