import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { PLAIN_MODE } from '../../base/file-state';
import { isWithin } from '../../base/paths';
import { statsOf } from '../../base/storage/signature';
import { openTree } from '../draft/tree';
import type { Env } from '../environment';
import type { SessionFolder } from '../session/session-folder';
import { pathsNamedIn, readUserSettings, type SettingsFile } from '../user-settings';
import { takeCaches } from './caches';
import { type Confiner, type Mount, readOnly, writable } from './confiner';
import { existing, isInAny, outermost } from './paths';
import { cachePaths, pnpmHome, projectsInSystem, SYSTEM_FOLDERS, toolPaths } from './tools';

/** The home folder that commands get: the user's tools, settings and caches in an otherwise empty one. */
interface Home {
  mounts: Mount[];
  aliases: string[];
  /** Other projects that the system's folders would show. */
  hidden: string[];
  /** Puts the settings in place. Those outside the home need the mounts that it gives. */
  write(settings: SettingsFile[]): Mount[];
  envFor(env: Env): Env;
  close(): Promise<void>;
}

/** Makes the home folder that commands get. It leaves out `projects`, and has the package caches of the first. */
export async function openHome(
  confiner: Confiner,
  session: SessionFolder,
  env: Env,
  projects: string[],
): Promise<Home> {
  const given = homedir();
  const [home = given] = existing([given]);
  const { seenAt } = confiner.home;
  const tree = openTree(confiner.home.path);
  const real = (path: string): string =>
    existing([path])[0] ?? (isWithin(given, path) ? home + path.slice(given.length) : path);
  const targetOf = (path: string): string => (isWithin(home, path) ? seenAt + path.slice(home.length) : path);
  const isUsable = (path: string): boolean => !isInAny(projects, path) && !isWithin(path, home);

  const named = pathsNamedIn(readUserSettings(env), given);
  const aliases = [given, ...toolPaths(given, env, projects), ...named.tools].filter((path) => existsSync(path));
  const caches = outermost([...cachePaths(given, env), ...named.caches].map(real).filter(isUsable));
  // ~/.local can be a prefix, and its share folder holds much else.
  const allTools = existing(aliases).filter((path) => isUsable(path) && path !== join(home, '.local'));
  const tools = outermost(allTools).filter(
    (path) => !isInAny(caches, path) && (isWithin(home, path) || !isInAny(SYSTEM_FOLDERS, path)),
  );
  const kept = await takeCaches(projects[0] ?? '', session);

  async function cacheMount(path: string): Promise<Mount> {
    const folder = kept.folderFor(path);
    mkdirSync(join(folder, 'files'), { recursive: true });
    const overlay = existsSync(path) ? await confiner.overlay(path, folder) : undefined;
    return writable(overlay?.source ?? join(folder, 'files'), targetOf(path));
  }

  async function toolMount(path: string): Promise<Mount> {
    const overlay = isWithin(home, path) && statsOf(path)?.isDirectory() ? await confiner.overlay(path) : undefined;
    return overlay ? writable(overlay.source, path) : readOnly(path, targetOf(path));
  }

  const mounts = await Promise.all([...tools.map(toolMount), ...caches.map(cacheMount)]);
  const written = new Map<string, string>();

  function write({ path: file, text }: SettingsFile, index: number): Mount[] {
    const path = isWithin(given, file) ? home + file.slice(given.length) : real(file);
    if (isWithin(home, path) && !isInAny([...tools, ...caches, ...projects], path)) {
      if (written.get(path) !== text)
        tree.write(relative(home, path), { bytes: Buffer.from(text), mode: PLAIN_MODE, isLink: false });
      written.set(path, text);
      return [];
    }
    const copy = join(session.make('settings'), String(index));
    writeFileSync(copy, text);
    return confiner.canMount && !isInAny(projects, path) ? [readOnly(copy, path)] : [];
  }

  return {
    mounts,
    aliases,
    hidden: projectsInSystem([...allTools, ...projects]),
    write: (settings) => (confiner.canMount ? withPnpmStore(settings, given, env) : settings).flatMap(write),
    envFor(passed) {
      if (seenAt === home) return passed;
      const moved = Object.entries(passed).map(([name, value]): [string, string] => [
        name,
        name !== 'PATH' && isWithin(given, value) && !isInAny(projects, value)
          ? seenAt + value.slice(given.length)
          : value,
      ]);
      return { ...Object.fromEntries(moved), HOME: seenAt };
    },
    close: () => kept.release(),
  };
}

/** Where pnpm cannot link between its store and a project, it would start a new store inside the project. */
function withPnpmStore(settings: SettingsFile[], home: string, env: Env): SettingsFile[] {
  if (settings.some(({ text }) => /store-?dir/i.test(text))) return settings;
  const store = join(pnpmHome(home, env), 'store');
  const config = join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'pnpm');
  const added = {
    [join(config, 'rc')]: `store-dir=${store}`,
    [join(config, 'config.yaml')]: `storeDir: ${JSON.stringify(store)}`,
  };
  return [
    ...settings.filter(({ path }) => !(path in added)),
    ...Object.entries(added).map(([path, line]): SettingsFile => {
      return { path, tool: 'npm', text: `${settings.find((it) => it.path === path)?.text ?? ''}\n${line}\n` };
    }),
  ];
}
