import { join, posix } from 'node:path';
import { type FileState, sameState } from '../../base/file-state';
import { MAX_COLLECTED } from '../../base/limits';
import { signatureOf, statsOf } from '../../base/storage/signature';
import type { Project } from '../project';
import type { DraftChange, Laid } from '../types';
import { createIgnoreRules } from './ignore-rules';
import { namesDependencies } from './installs';
import { type Ignores, type Layer, walk } from './layer';
import { holdsPackages, trackIgnoredOutput } from './output';
import { changedInPlace } from './recent';
import { entriesIn, liesIn, openTree } from './tree';

/** Files by their names in the project. Undefined means no file. */
export type Wanted = Map<string, FileState | undefined>;

/** One project's draft. It is the user's files, what was laid over them, and ignored output, and nothing else. */
interface Draft {
  /** `mayHaveChanged` is false if no command has run since the last call. */
  collect(mayHaveChanged: boolean): Promise<DraftChange[]>;
  /** `isIdle` is true if no command is running on the draft. */
  lay(wanted: Wanted, isIdle: boolean): Promise<Laid>;
}

/** A file as we last left or found it, by its signature on each side. */
interface Known {
  inDraft: string;
  users: string;
  /** What the draft holds, unless that is the user's file. */
  own?: { state: FileState | undefined } | 'unknown';
}

const foldersAbove = (name: string): string[] =>
  name
    .split('/')
    .slice(0, -1)
    .map((_, end, parts) => parts.slice(0, end + 1).join('/'));

/** Makes a project's draft on a layer. `mark` is a scratch file, whose time `find` compares with. */
export async function createDraft(
  { top, index, ignoreRules, repository }: Project,
  layer: Layer,
  mark: string,
): Promise<Draft> {
  const [users, draft] = [openTree(top), openTree(layer.path)];
  const draftRules = createIgnoreRules(layer.path, index);
  const output = trackIgnoredOutput(top);
  const known = new Map<string, Known>();
  let laidAt = Date.now();
  let collectedAt = laidAt;

  const signature = (base: string, name: string): string => {
    const stats = statsOf(`${base}/${name}`);
    return stats?.isDirectory() ? '' : signatureOf(stats);
  };
  const remember = (name: string, own?: Known['own'], theirs = signature(top, name)): Known => {
    const now = { inDraft: signature(layer.path, name), users: theirs, own };
    known.set(name, now);
    return now;
  };
  const isNewer = (name: string): boolean => (statsOf(`${top}/${name}`)?.ctimeMs ?? 0) > laidAt;
  /** Renaming a folder changes the times of nothing in it, and only one of its own. */
  const wasMovedIn = (name: string): boolean =>
    foldersAbove(name).some((folder) => {
      const stats = statsOf(`${top}/${folder}`);
      return stats !== undefined && stats.ctimeMs > laidAt && stats.ctimeMs !== stats.mtimeMs;
    });
  // The sandbox has its own copy of the git directory.
  const isOurs = (name: string): boolean => name !== '.git' || repository?.commonDir !== join(top, name);

  /** A command that removes a .gitignore does not make the user's ignored files the agent's to change. */
  function currentIgnores(): Ignores {
    const [inDraft, theirs] = [draftRules.current(), ignoreRules.current()];
    return (name, isFolder) =>
      (isFolder || !known.has(name)) &&
      (inDraft(name, isFolder) || (theirs(name, isFolder) && statsOf(join(top, name)) !== undefined));
  }

  /** Undefined for a file that was only touched, or that only the user changed. */
  function changeOf(name: string, before: Known | undefined, hasRun: boolean): DraftChange | undefined {
    const file = join(top, name);
    const isAsLaid = before ? before.users === signature(top, name) : !isNewer(name) && !wasMovedIn(name);
    // Taken before the file is read, so that a change that comes meanwhile is found the next time.
    const now = remember(name, 'unknown');
    const after = draft.read(name);
    // What an earlier command removed from an overlay goes on hiding whatever the user puts there or stops ignoring.
    if (!before && !after && (!hasRun || output.covers(name))) return undefined;
    const isOwn = typeof before?.own === 'object';
    const earlier = typeof before?.own === 'object' ? before.own.state : users.read(name);
    if (after === 'too_large' || earlier === 'too_large') return { file, problem: 'too_large' };
    const isSame = sameState(earlier, after);
    now.own = isSame && !isOwn ? undefined : { state: after };
    if (isSame) return undefined;
    if (isOwn || isAsLaid) return { file, before: earlier, after };
    return before || after ? { file, problem: 'changed_meanwhile' } : undefined;
  }

  function restore(name: string, isForced = false): void {
    const theirs = signature(top, name);
    const state = users.read(name);
    const isInDraft = (wanted: FileState | undefined): boolean => {
      const held = draft.read(name);
      return held !== 'too_large' && sameState(wanted, held);
    };
    if (state === 'too_large') draft.copyIn(name, join(top, name));
    else if (isForced || !isInDraft(state)) draft.write(name, state);
    for (let folder = posix.dirname(name); !state && !statsOf(join(top, folder)); folder = posix.dirname(folder))
      if (!draft.removeFolder(folder)) break;
    remember(name, undefined, theirs);
  }

  function wasRejected(name: string): boolean {
    const [own, theirs] = [known.get(name)?.own, users.read(name)];
    return typeof own !== 'object' || theirs === 'too_large' || !sameState(own.state, theirs);
  }

  /** The topmost folder on the way to the file that a command has removed. Its ignored files went with it. */
  function removedFolderOf(name: string): string[] {
    const removed = foldersAbove(name).find((folder) => !statsOf(join(layer.path, folder)));
    return removed !== undefined && statsOf(join(top, removed))?.isDirectory() ? [removed] : [];
  }

  async function revert(names: string[]): Promise<void> {
    if (names.length === 0) return;
    const reverted = new Set(names);
    for (const name of known.keys()) if (liesIn(name, reverted)) known.delete(name);
    await layer.revert([...reverted]);
    const ignores = currentIgnores();
    for (const folder of layer.showsThrough ? [] : reverted) {
      if (!ignores(folder, true)) for (const name of walk(layer.path, ignores, folder).files) remember(name);
    }
  }

  async function recentIn(base: string, since: number): Promise<string[] | undefined> {
    const ignores = currentIgnores();
    const names = await changedInPlace(
      base,
      since,
      output.names().filter((name) => ignores(name, true)),
      mark,
    );
    // Other rules can bring files in that have not changed at all.
    if (names?.some((name) => posix.basename(name) === '.gitignore')) return undefined;
    return names?.filter((name) => !name.split('/').includes('.git') && !ignores(name, false));
  }

  /** The files that the user may have changed, as far as the draft must be told of them. */
  async function usersFiles(isIdle: boolean): Promise<string[]> {
    // A watcher hears only of what is written through the draft, so with one running the user's saves go that way.
    if (layer.showsThrough && isIdle) return [...known.keys()];
    const recent = await recentIn(top, laidAt);
    if (recent) return [...recent, ...(layer.showsThrough ? known.keys() : [])];
    const { files, ignored } = walk(top, currentIgnores());
    if (!layer.showsThrough) output.notice(ignored.filter(isOurs), true);
    return [...new Set([...known.keys(), ...files])];
  }

  if (!layer.showsThrough) {
    const { files, ignored } = walk(top, ignoreRules.current());
    // Taken first, so that a file that changes while it is copied is copied again.
    const signatures = files.map((name) => signature(top, name));
    output.notice(ignored.filter(isOurs));
    await layer.revert(
      entriesIn(top)
        .map(({ name }) => name)
        .filter(isOurs),
    );
    files.forEach((name, at) => remember(name, undefined, signatures[at]));
  }

  return {
    async collect(mayHaveChanged) {
      if (!mayHaveChanged && !layer.showsThrough) return [];
      const since = collectedAt;
      collectedAt = Date.now();
      const recent = layer.showsThrough ? undefined : await recentIn(layer.path, since);
      const found = recent ? undefined : layer.candidates(currentIgnores());
      output.notice(found?.ignored.filter(isOurs) ?? []);
      const changes: DraftChange[] = [];
      let bytes = 0;
      for (const name of recent ?? new Set([...(found?.files ?? []), ...known.keys()])) {
        const [before, now] = [known.get(name), signature(layer.path, name)];
        if (before ? before.inDraft === now : !now && !signature(top, name)) continue;
        const change = changeOf(name, before, mayHaveChanged);
        if (!change) continue;
        bytes += 'after' in change ? (change.after?.bytes.length ?? 0) + (change.before?.bytes.length ?? 0) : 0;
        const fits = changes.length < MAX_COLLECTED.files && bytes <= MAX_COLLECTED.bytes;
        if (!fits) remember(name, 'unknown');
        changes.push(fits ? change : { file: change.file, problem: 'too_many' });
      }
      // Half of what a generator wrote is of no use.
      const isFlood = changes.some((change) => 'problem' in change && change.problem === 'too_many');
      return isFlood ? changes.map(({ file }) => ({ file, problem: 'too_many' })) : changes;
    },

    async lay(wanted, isIdle) {
      const startedAt = Date.now();
      await layer.refresh();
      const theirs = await usersFiles(isIdle);
      const unwanted: string[] = [];
      for (const [name, { own }] of known) if (own && !wanted.has(name)) unwanted.push(name);
      // Packages that were installed for a rejected change would go on being tested.
      if (unwanted.filter(namesDependencies).some(wasRejected)) output.dropInstalls();
      const stale = output.stale(isIdle ? undefined : holdsPackages);
      const packages = stale
        .filter(({ name }) => holdsPackages(name) && (!layer.showsThrough || statsOf(join(layer.written, name))))
        .map(({ name }) => join(top, name));
      if (isIdle) {
        for (const it of stale) it.markCurrent();
        await revert([...stale.map(({ name }) => name), ...unwanted.flatMap(removedFolderOf)]);
      }

      for (const name of unwanted) restore(name);
      for (const name of theirs.filter((it) => !wanted.has(it))) {
        const before = known.get(name);
        if (before ? before.users !== signature(top, name) : !layer.showsThrough) restore(name);
        else if (!before && !isIdle && isNewer(name)) restore(name, true);
      }
      for (const [name, state] of wanted) {
        const { own } = known.get(name) ?? {};
        if (typeof own === 'object' && sameState(own.state, state)) continue;
        draft.write(name, state);
        remember(name, { state });
      }
      laidAt = startedAt;
      return isIdle ? { reset: packages, outOfDate: [] } : { reset: [], outOfDate: packages };
    },
  };
}
