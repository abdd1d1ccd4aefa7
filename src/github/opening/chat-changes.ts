import { join } from 'node:path';
import type { Journal } from '../../agent/journal/journal';
import { type FileState, sameState, textIn } from '../../base/file-state';
import type { Git } from '../../base/git';
import type { ChangedFile } from '../../git/project-git';
import { type Change, loadChange } from '../../workspace/changes/change';
import {
  applySplices,
  growthOf,
  placeHunks,
  shiftPast,
  type Splice,
  splicesBetween,
  withLocalEndings,
} from '../../workspace/changes/hunks';
import { splitLines } from '../../workspace/changes/lines';

// Tells a chat's accepted changes from the user's own, down to the hunk. A journal has each write as the change that
// would take it back: `base` is the file after the write, and a hunk's `removed` lines are those that were written.

export type ReadState = (file: string) => Promise<FileState | undefined>;

export interface UncommittedFile extends ChangedFile {
  /** Whether any of its changes are a chat's. */
  isChats: boolean;
  /** The file's text with only the chat's changes, if it has others too. */
  chatsText?: string;
}

/** The writes to each file, oldest first. A move counts for both of its paths. */
export function writesIn(journals: Journal[]): Map<string, Change[]> {
  const writes = new Map<string, Change[]>();
  for (const journal of journals) {
    for (const entry of journal.entries) {
      const write = entry.type === 'writing' ? loadChange(journal, entry.undo) : undefined;
      if (!write) continue;
      for (const file of [write.file, write.movedTo ?? []].flat())
        writes.set(file, [...(writes.get(file) ?? []), write]);
    }
  }
  return writes;
}

export async function attribute(
  { git, top, readState }: { git: Git; top: string; readState: ReadState },
  files: ChangedFile[],
  journals: Journal[],
): Promise<UncommittedFile[]> {
  const byFile = writesIn(journals);

  async function attributeOne(file: ChangedFile): Promise<UncommittedFile> {
    const writes = byFile.get(join(top, file.path)) ?? [];
    if (writes.length === 0 || file.status === 'added') return { ...file, isChats: writes.length > 0 };
    const state = await readState(join(top, file.path)).catch(() => undefined);
    const last = writes.at(-1);
    if (last?.whole) return { ...file, isChats: sameState(state, last.whole.before) };
    if (file.status === 'deleted') return { ...file, isChats: last?.kind === 'create' || last?.movedTo !== undefined };
    const { bytes } = await git.attempt(['cat-file', '--filters', `HEAD:${file.path}`]);
    const [before, after] = state ? [textIn({ ...state, bytes }), textIn(state)] : [];
    if (before === undefined || after === undefined) return { ...file, isChats: true };
    return { ...file, ...chatsPart(splitLines(before), splitLines(after), writes) };
  }

  const attributed: UncommittedFile[] = [];
  for (const file of files) attributed.push(await attributeOne(file));
  return attributed;
}

/** Where there is doubt, a hunk is the chat's: work that lacks a piece is worse than work with one too many. */
function chatsPart(
  committed: string[],
  now: string[],
  writes: Change[],
): Pick<UncommittedFile, 'isChats' | 'chatsText'> {
  const isCommitted = ({ kind, base, hunks }: Change): boolean =>
    kind === 'delete' || placeHunks(base, hunks, committed).filter((it) => !it.outOfDate).length === hunks.length;
  const pending = writes.filter((write) => !write.whole && !isCommitted(write));
  const written = pending.flatMap((write) => rangesOf(write, now));
  const linesOn = (side: 'added' | 'removed'): Set<string> =>
    new Set(pending.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk[side].map((line) => line.trim()))));
  const [added, removed] = [linesOn('removed'), linesOn('added')];
  const hasOurLines = (splice: Splice): boolean =>
    splice.added.every((line) => added.has(line.trim())) && splice.removed.every((line) => removed.has(line.trim()));

  const all = splicesBetween(committed, now);
  const places = shiftPast(all, all);
  const chats = all.filter((splice, index) => {
    const start = places[index]?.start ?? 0;
    return hasOurLines(splice) || written.some((range) => touches(range, [start, start + splice.added.length]));
  });
  if (chats.length === 0 || chats.length === all.length) return { isChats: chats.length > 0 };
  const splices = chats.map((splice) => withLocalEndings(splice, committed));
  return { isChats: true, chatsText: applySplices(committed, splices).join('') };
}

type Range = [start: number, end: number];

/** Where the lines of a write are now, with whatever has been typed over them. */
function rangesOf({ base, hunks }: Change, now: string[]): Range[] {
  const since = splicesBetween(base, now);
  return hunks.map(({ start, removed }) => {
    const end = start + removed.length;
    const above = since.filter((it) => it.start + it.removed.length <= start);
    const from = start + growthOf(above);
    return [from, Math.max(from, end + growthOf(since.filter((it) => it.start < end || above.includes(it))))];
  });
}

/** A removal leaves an empty range, which touches its neighbours. */
const touches = ([a, b]: Range, [c, d]: Range): boolean => (a === b || c === d ? a <= d && c <= b : a < d && c < b);
