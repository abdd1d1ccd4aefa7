import { existsSync, readFileSync, readlinkSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { PLAIN_MODE } from '../../base/file-state';
import { isWithin } from '../../base/paths';
import { statsOf } from '../../base/storage/signature';
import { openTree } from '../draft/tree';
import { hostsFile, RESOLV_CONF } from '../network/names';
import type { SessionFolder } from '../session/session-folder';
import { type Confiner, type Mount, mountAt, outermostFirst, readOnly, type View, writable } from './confiner';
import { existing, outermost } from './paths';
import { SYSTEM_FOLDERS } from './tools';

export interface Root extends Pick<Confiner, 'home' | 'shows'> {
  /** Makes what the view's mounts need in the empty file system, and gives bubblewrap's arguments for them. */
  prepare(view: View): string[];
}

/**
 * Each command gets a file system that starts out empty, with only its view mounted into it. The empty one is a real
 * folder, so the home and the temporary folders in it last from one command to the next.
 */
export function createRoot(session: SessionFolder): Root {
  const root = session.make('root');
  const skeleton = openTree(root);
  const [home = homedir()] = existing([homedir()]);
  const own = ['/tmp', '/var/tmp', home].map((path) => writable(session.make('root', path), path));
  const system = [
    ...existing(SYSTEM_FOLDERS).map((path) => readOnly(path)),
    ...Object.entries({ '/etc/resolv.conf': RESOLV_CONF, '/etc/hosts': hostsFile() }).flatMap(([path, text]) => {
      writeFileSync(join(session.path, basename(path)), text);
      return existing([path]).map((target) => readOnly(join(session.path, basename(path)), target));
    }),
  ];
  const mountsOf = (view: View): Mount[] => outermostFirst([...system, ...own, ...view.mounts]);
  const isReal = (mounts: Mount[], path: string): boolean => {
    const found = mountAt(mounts, path);
    return found !== undefined && !own.includes(found);
  };

  function prepare(view: View): string[] {
    const placed: Mount[] = [];
    for (const next of mountsOf(view)) {
      const around = isReal(placed, next.target) ? mountAt(placed, next.target) : undefined;
      if (around && !around.isWritable && !existsSync(next.target)) continue;
      const name = next.target.slice(1);
      if (!around && !statsOf(next.source)?.isFile()) skeleton.makeFolder(name);
      else if (!around && !statsOf(root + next.target)?.isFile())
        skeleton.write(name, { bytes: new Uint8Array(), mode: PLAIN_MODE, isLink: false });
      placed.push(next);
    }
    for (const link of linksIn([...SYSTEM_FOLDERS, '/etc/resolv.conf', ...view.aliases])) {
      if (!isReal(placed, link) && !statsOf(root + link))
        skeleton.write(link.slice(1), { bytes: readlinkSync(link, 'buffer'), mode: PLAIN_MODE, isLink: true });
    }
    for (const name of ['dev', 'proc']) skeleton.makeFolder(name);

    const hidden = [...view.hidden, ...openSockets()].filter((path) => isReal(placed, path) && existsSync(path));
    return [
      ...['--ro-bind', root, '/', '--dev', '/dev', '--proc', '/proc'],
      ...placed.flatMap(({ source, target, isWritable }) => [isWritable ? '--bind' : '--ro-bind', source, target]),
      ...outermost(hidden).flatMap((it) =>
        statSync(it).isDirectory() ? ['--tmpfs', it] : ['--ro-bind', '/dev/null', it],
      ),
    ];
  }

  return {
    prepare,
    home: { seenAt: home, path: root + home },
    shows: (view, path) => isReal(mountsOf(view), path) && !view.hidden.some((it) => isWithin(it, path)),
  };
}

/** Each link that is passed on the way to one of the paths. */
function linksIn(paths: readonly string[], found = new Set<string>()): Set<string> {
  for (const path of paths) {
    for (let step = path; step !== dirname(step); step = dirname(step)) {
      const [folder] = statsOf(step)?.isSymbolicLink() ? existing([dirname(step)]) : [];
      const link = folder && join(folder, basename(step));
      if (link && !found.has(link)) linksIn([resolve(folder, readlinkSync(link))], found.add(link));
    }
  }
  return found;
}

/** A socket can be used wherever it can be seen, and those of Docker, the editor or an SSH agent lead out of the sandbox. */
function openSockets(): string[] {
  return existing(Array.from(readFileSync('/proc/net/unix', 'utf8').matchAll(/ \d+ (\/.*)$/gm), ([, path]) => path));
}
