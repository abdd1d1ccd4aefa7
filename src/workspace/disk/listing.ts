import { join, normalize, sep } from 'node:path';
import { gitIfRepository, records, SUBMODULE_MODE } from '../../base/git';
import type { Wanted } from '../workspace';
import { filesNearTop, walkFolder } from './walk';

/** The files under `folder`, by git's rules in a repository and by the ignore files under `root` elsewhere. */
export async function listFiles(root: string, folder: string, wanted: Wanted, signal: AbortSignal): Promise<string[]> {
  const list = async (...args: string[]): Promise<string[]> =>
    records((await gitIfRepository(folder, ['ls-files', '-z', '--exclude-standard', ...args], { signal })) ?? '');
  // Looking for deleted files takes git longer than all the rest, so it is done beside that.
  const extraFlags = { all: ['--others', '--ignored', '--directory'], visible: ['--deleted'], searched: undefined }[
    wanted
  ];
  const listingExtra = extraFlags ? list(...extraFlags) : Promise.resolve([]);
  // It counts only once it is awaited: git fails at it deep inside an ignored folder, where it is not needed.
  listingExtra.catch(() => undefined);
  const rows = await list('-t', '--stage', '--cached', '--others').finally(() => signal.throwIfAborted());
  // There is no repository, or one further up ignores this whole folder, as a dotfiles repository does.
  if (rows.length === 0) return walkFolder(root, folder, wanted, signal);
  const extra = await listingExtra.finally(() => signal.throwIfAborted());
  const [ignored, deleted] = wanted === 'all' ? [extra, new Set()] : [[], new Set(extra)];

  const files: string[] = [];
  const repositories = new Set<string>();
  for (const row of rows) {
    const isTracked = !row.startsWith('? ');
    const path = row.slice(isTracked ? row.indexOf('\t') + 1 : 2);
    // S is outside a sparse checkout. A file in conflict has several rows.
    if (row.startsWith('S ') || deleted.has(path) || path === files.at(-1)) continue;
    if (isTracked ? row.startsWith(SUBMODULE_MODE, 2) : path.endsWith('/')) repositories.add(path);
    else files.push(path);
  }
  // An empty submodule folder lists itself.
  repositories.delete('./');

  const nested = [];
  for (const path of ignored.filter((it) => it.endsWith('/'))) nested.push(await filesNearTop(join(folder, path)));
  for (const path of repositories) {
    const repository = join(folder, path, '.');
    nested.push(await listFiles(repository, repository, wanted, signal));
  }
  const own = files.concat(ignored.filter((path) => !path.endsWith('/')));
  return own.map((path) => folder + sep + (sep === '/' ? path : normalize(path))).concat(nested.flat());
}
