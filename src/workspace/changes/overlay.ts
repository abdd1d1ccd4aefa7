import { note } from '../../agent/journal/journal';
import { Failure } from '../../base/failure';
import { type FileState, PLAIN_MODE, sameState, textIn } from '../../base/file-state';
import type { FileText, Wanted } from '../workspace';
import { type Change, changeBetween, wholeChange } from './change';
import { applySplices } from './hunks';
import { withLf } from './lines';
import { currentHunks, partsOf, type Review, textWith } from './review';
import type { StagingArea } from './staging-area';

// The workspace as the agent sees it: as if every staged change had been accepted.

/** Where the text of `file` is on disk. Undefined when a staged move takes it away. */
async function sourceOf(area: StagingArea, file: string): Promise<string | undefined> {
  for (const change of area.changes()) {
    if (change.movedTo === undefined || (change.movedTo !== file && change.file !== file)) continue;
    const move = (await area.review(change.file))?.move;
    if (move?.outOfDate === false) return change.file === file && !move.isSameFile ? undefined : change.file;
  }
  return file;
}

export async function readStaged(area: StagingArea, file: string): Promise<string | undefined> {
  const source = await sourceOf(area, file);
  if (source === undefined) return undefined;
  const review = await area.review(source);
  if (review && currentHunks(review).length > 0) return stagedText(review);
  return (await area.workspace.read(source))?.text;
}

function stagedText(review: Review): string | undefined {
  const after = review.change.whole?.after;
  const text = after ? textIn(after) : textWith(review);
  if (!after || text !== undefined) return text;
  throw new Failure('refused', `${review.name} is staged as a ${after.isLink ? 'link' : 'binary file'}, not as text.`);
}

/** A file byte for byte, as it would be once accepted and saved. `review` is that of its source, if at hand. */
export async function stagedState(area: StagingArea, file: string, known?: Review): Promise<FileState | undefined> {
  const { workspace } = area;
  const source = await sourceOf(area, file);
  if (source === undefined) return undefined;
  const review = known ?? (await area.review(source));
  const isStaged = review !== undefined && currentHunks(review).length > 0;
  if (isStaged && review.change.whole) return review.change.whole.after;
  if (!isStaged && !workspace.unsavedFiles().includes(source)) return workspace.readState(source);

  const now = isStaged ? review.now : await workspace.read(source);
  const text = isStaged ? textWith(review) : now?.text;
  if (text === undefined) return undefined;
  const format = now?.format ?? review?.change.format;
  return { bytes: await workspace.encode(source, text, format), mode: format?.mode ?? PLAIN_MODE, isLink: false };
}

export async function existsStaged(area: StagingArea, file: string): Promise<boolean> {
  const source = await sourceOf(area, file);
  if (source === undefined) return false;
  const review = await area.review(source);
  if (review && currentHunks(review).length > 0) return review.change.kind !== 'delete';
  return (await area.workspace.resolve(source)).kind !== 'missing';
}

/** The files under a folder, with the staged text of those that have one. */
export async function listStaged(
  area: StagingArea,
  folder: string | undefined,
  signal: AbortSignal,
  wanted?: Wanted,
): Promise<{ files: string[]; texts: Map<string, string> }> {
  const { workspace } = area;
  const onDisk = await workspace.list(folder, signal, wanted);
  const texts = new Map<string, string>();
  if (area.changes().length === 0) return { files: onDisk, texts };
  const files = new Set(onDisk);
  const folderName = folder === undefined ? '' : workspace.nameOf(folder);
  const isInside = (file: string): boolean =>
    file === folder || folderName === '' || workspace.nameOf(file).startsWith(`${folderName}/`);

  for (const review of await area.reviews()) {
    if (partsOf(review, false).length === 0) continue;
    const file = review.move?.outOfDate === false ? review.move.target : review.change.file;
    files.delete(review.change.file);
    if (review.change.kind === 'delete' || !isInside(file)) continue;
    files.add(file);
    // A moved file may be binary, and is then listed but not searched.
    const reading = async (): Promise<string | undefined> =>
      currentHunks(review).length > 0 ? stagedText(review) : (await workspace.read(review.change.file))?.text;
    texts.set(file, (await reading().catch(() => '')) ?? '');
  }
  return { files: [...files], texts };
}

/** A change that is yet to be staged or written, and the file that it was made from. */
export interface Proposal {
  change: Change;
  now?: FileText;
}

type Revise = (before: string | undefined) => string | undefined | Promise<string | undefined>;

/**
 * Proposes what `revise` makes of the file's text. Undefined means no file. The file is read once, so that what the
 * user types meanwhile is theirs and not a line that the agent removes.
 */
export async function proposeRevision(area: StagingArea, file: string, revise: Revise): Promise<Proposal> {
  const located = await sourceOf(area, file);
  const source = located ?? file;
  const review = await area.review(source);
  if (located !== undefined && review?.change.whole?.after && currentHunks(review).length > 0)
    return reviseWhole(area, file, review, review.change.whole.after, revise);
  const now = review?.now ?? (await area.workspace.read(source));
  const staged = review && currentHunks(review).length > 0 ? stagedText(review) : now?.text;
  const text = await revise(located === undefined ? undefined : staged);
  const isStagedNew = !now && review?.change.kind === 'create' && !review.change.whole && text !== undefined;
  const change = isStagedNew
    ? revisedCreation(review.change, text)
    : changeBetween(source, now?.text, text, review?.hunks);
  if (change.hunks.length > 0) await area.workspace.checkExact(source, now, text);
  if (withLf(applySplices(change.base, change.hunks).join('')) !== withLf(text ?? '')) {
    const name = area.workspace.nameOf(source);
    throw new Failure('refused', `${name} mixes CR and LF line endings, and this edit would join two. Tell the user.`);
  }

  if (review?.hunks.some((hunk) => hunk.outOfDate)) {
    area.journal.append(note(`Your out-of-date edits to ${review.name} were dropped when you edited it again.`));
  }
  // The agent wants a file at a path that it is moving away from, so the target becomes a new file instead.
  if (located === undefined && review?.move) {
    area.put({ ...changeBetween(review.move.target, undefined, staged), format: now?.format });
  }
  return { change: { ...change, movedTo: text === undefined ? undefined : destination(source, file, review) }, now };
}

/** Where a staged move takes `source`, when the agent has found it at `file`. */
function destination(source: string, file: string, review: Review | undefined): string | undefined {
  if (review?.move?.isSameFile) return review.move.target;
  return source === file ? undefined : file;
}

/** A file that exists only as a proposal keeps its line endings and format through later edits. */
function revisedCreation({ file, hunks, format }: Change, text: string): Change {
  return { ...changeBetween(file, undefined, withEndingsOf(applySplices([], hunks).join(''), text)), format };
}

function withEndingsOf(before: string, text: string): string {
  const { base, hunks } = changeBetween('', before, text);
  return applySplices(base, hunks).join('');
}

async function reviseWhole(
  area: StagingArea,
  file: string,
  review: Review,
  staged: FileState,
  revise: Revise,
): Promise<Proposal> {
  const before = stagedText(review) ?? '';
  const text = await revise(before);
  const after = text === undefined ? undefined : { ...staged, bytes: Buffer.from(withEndingsOf(before, text)) };
  return proposeWhole(area, file, after);
}

/** Proposes exactly these bytes, to be taken or left as a whole. Undefined means no file. */
export async function proposeWhole(area: StagingArea, file: string, after: FileState | undefined): Promise<Proposal> {
  const located = await sourceOf(area, file);
  const source = located ?? file;
  const review = await area.review(source);
  const target = located === undefined ? review?.move?.target : undefined;
  if (target) area.put(wholeChange(target, { before: undefined, after: await stagedState(area, target) }));
  const before = await area.workspace.readState(source);
  const change = sameState(before, after) ? changeBetween(source, '', '') : wholeChange(source, { before, after });
  return { change: { ...change, movedTo: after && destination(source, file, review) } };
}

export async function proposeMove(area: StagingArea, file: string, target: string): Promise<Proposal> {
  const source = (await sourceOf(area, file)) ?? file;
  const staged = area.changes().find((change) => change.file === source);
  const { kind, name } = await area.workspace.resolve(target);
  if (kind !== 'missing' && target !== source && area.workspace.spellingOf(source, target) !== source) {
    throw new Failure('refused', `${name} is on disk until its staged change is accepted. Use write_file for it.`);
  }
  const nothing = changeBetween(source, '', '');
  if (staged?.kind !== 'create') {
    return { change: { ...(staged ?? nothing), movedTo: target === source ? undefined : target } };
  }
  area.put(nothing);
  return { change: { ...staged, file: target } };
}
