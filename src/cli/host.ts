import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, relative, resolve } from 'node:path';
import { type App, createApp } from '../app/app';
import { clearLeftovers } from '../app/clear-leftovers';
import { GATEWAY_VARIABLES, WORKSPACES_PAGE } from '../base/connections/services';
import { describeFailure, type Failure, type FailureInfo } from '../base/failure';
import { overriding } from '../base/settings';
import { isSetupFault } from '../base/setup-faults';
import { dataFolder } from '../base/storage/files';
import { createStore } from '../base/storage/store';
import { type CommonArgs, UsageError } from './arguments';
import type { CommandName } from './commands';
import { type Keys, readKeys } from './keys';
import type { Linear } from './linear';
import { readSettings } from './settings';
import type { Dialog } from './terminal/choose';
import { secondsUntil } from './terminal/format';
import type { Screen } from './terminal/screen';

/** What every command starts with. Making it sends nothing and needs no key. */
export interface Host extends App {
  /** The project's folder as it was named, and its real path. */
  folder: string;
  root: string;
  screen: Screen;
  /** Undefined with no terminal, where nothing may be asked. */
  dialog: Dialog | undefined;
  /** Aborts on Ctrl+C, and when the process is told to end. */
  signal: AbortSignal;
  keys: Keys;
  /** Tells the user of stored data that a newer version saved. */
  onNewer: (failure: Failure) => void;
  linear(): Promise<Linear>;
  /** A fault's message, with what to do about it on the command line. */
  explain(error: unknown): string;
  explainFailure(failure: FailureInfo): string;
  /** Whether a fault has been explained of which `doctor` may say more. */
  hasMetSetupFault(): boolean;
  /** The mistakes in the settings files. They stop every command but `doctor`. */
  settingsFaults: string[];
  onClose(release: () => unknown): void;
  close(): Promise<void>;
}

export async function openHost(
  { name, args }: { name: CommandName; args: CommonArgs },
  screen: Screen,
  stopping: AbortController,
): Promise<Host> {
  const folder = resolve(args['project-dir'] ?? '.');
  if (!existsSync(folder) || !statSync(folder).isDirectory()) {
    throw new UsageError(`--project-dir names ${folder}, which is not a folder.`);
  }
  const root = realpathSync.native(folder);
  const cleared = clearLeftovers([root]);
  const settingsFaults: string[] = [];
  const noteFault = (error: unknown): undefined => void settingsFaults.push(describeFailure(error).message);
  const setting = await readSettings(folder, name === 'doctor' ? noteFault : undefined);
  const keys = await readKeys(args['env-file'], screen, setting, name === 'serve');
  const secretFiles = [...setting('secretFiles'), ...globsFor(args['env-file'], root)];
  const roots = [{ name: basename(folder), path: root }];
  const onNewer = ({ message }: Failure): void => screen.warn(message);
  const app = createApp({
    settings: overriding(setting, { secretFiles }),
    credentials: {
      ...keys,
      tracker: async () => (await host.linear()).tracker,
      outbox: async () => (await host.linear()).outbox,
    },
    roots: () => roots,
    store: createStore(dataFolder(), onNewer),
    dist: __dirname,
  });

  const quit = (): void => stopping.abort();
  const keyboard =
    process.stdin.isTTY && process.stderr.isTTY
      ? (await import('./terminal/keyboard')).openKeyboard(screen, quit)
      : undefined;
  const releases: (() => unknown)[] = [() => keyboard?.close(), () => cleared];
  let hasMetSetupFault = false;
  let linear: Promise<Linear> | undefined;

  const host: Host = {
    ...app,
    folder,
    root,
    screen,
    dialog: keyboard && { screen, keyboard, quit },
    signal: stopping.signal,
    keys,
    onNewer,
    linear: () =>
      (linear ??= import('./linear').then(({ connectLinear }) => connectLinear(app, keys, screen, stopping.signal))),
    explain: (error) => host.explainFailure(describeFailure(error)),
    explainFailure(failure) {
      hasMetSetupFault ||= isSetupFault(failure);
      return app.secrets.redact([failure.message, adviceFor(failure, keys)].filter(Boolean).join(' '));
    },
    hasMetSetupFault: () => hasMetSetupFault,
    settingsFaults,
    onClose: (release) => void releases.unshift(release),
    async close() {
      for (const release of releases) {
        await Promise.resolve()
          .then(release)
          .catch((error: unknown) => screen.warn(host.explain(error)));
      }
    },
  };
  return host;
}

/** The file with the keys is a secret file, whatever it is called. A pipe, as in `<(…)`, has no real path. */
function globsFor(envFile: string | undefined, root: string): string[] {
  if (envFile === undefined || !statSync(envFile).isFile()) return [];
  return [relative(root, realpathSync.native(envFile)).replace(/[()[\]{}*!+@|]/g, '?')];
}

function adviceFor({ kind, service, retryAt, fix }: FailureInfo, keys: Keys): string | undefined {
  if (fix === 'workspace') return `Set ${GATEWAY_VARIABLES.workspaceId} to an id from ${WORKSPACES_PAGE}.`;
  if (kind === 'unauthorized' && service && !fix) return `Check ${keys.variableFor(service)}.`;
  if (kind === 'rate_limited' && retryAt) return `Try again in ${secondsUntil(retryAt)} s.`;
  return undefined;
}
