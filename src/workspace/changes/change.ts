import * as z from 'zod';
import type { ChangeRecord } from '../../agent/journal/entries';
import type { Journal } from '../../agent/journal/journal';
import { parseJson } from '../../base/json';
import { fileFormatSchema } from '../workspace';
import { applySplices, type Hunk, shiftPast, splicesBetween, withLocalEndings } from './hunks';
import { splitLines } from './lines';
import { describeState, storedStateSchema, type Whole } from './whole';

const linesSchema = z.array(z.string());

const editsSchema = z.object({
  /** Creating and deleting are one hunk each, which covers the whole file. */
  kind: z.enum(['edit', 'create', 'delete']),
  hunks: z.array(z.object({ id: z.string(), start: z.number(), removed: linesSchema, added: linesSchema })),
  movedTo: z.string().optional(),
  /** How to write a created file, when it brings back a deleted one. */
  format: fileFormatSchema.optional(),
  /** Folders that were made only for the file that this takes away. */
  folders: z.array(z.string()).optional(),
});

const wholeSchema = editsSchema
  .pick({ movedTo: true, folders: true })
  .extend({ id: z.string(), before: storedStateSchema, after: storedStateSchema });

/** What is proposed for one file: hunks against `base`, the lines that the file had then, and perhaps a new path. */
export interface Change extends z.infer<typeof editsSchema> {
  file: string;
  base: string[];
  whole?: Whole;
}

/** The change that turns `now` into `proposal`. Undefined means no file. Hunks that are in `earlier` keep their ids. */
export function changeBetween(
  file: string,
  now: string | undefined,
  proposal: string | undefined,
  earlier: readonly Hunk[] = [],
): Change {
  const base = splitLines(now ?? '');
  const lines = splitLines(proposal ?? '');
  const kind = now === proposal ? 'edit' : now === undefined ? 'create' : proposal === undefined ? 'delete' : 'edit';
  const splices =
    kind === 'edit'
      ? splicesBetween(base, lines).map((splice) => withLocalEndings(splice, base))
      : [{ start: 0, removed: base, added: lines }];

  const keyOf = ({ removed, added }: Omit<Hunk, 'id'>): string => JSON.stringify([removed, added]);
  const ids = new Map(earlier.toReversed().map((hunk) => [keyOf(hunk), hunk.id]));
  const hunks = splices.map((splice) => {
    const id = ids.get(keyOf(splice)) ?? crypto.randomUUID();
    ids.delete(keyOf(splice));
    return { id, ...splice };
  });
  return { file, base, kind, hunks };
}

/** A change that is taken or left as a whole. Its one hunk is only for show: it describes the file before and after. */
export function wholeChange(file: string, { before, after }: Whole, id: string = crypto.randomUUID()): Change {
  const [base, lines] = [describeState(before), describeState(after)];
  let shared = 0;
  while (shared < Math.min(base.length, lines.length) - 1 && base.at(-1 - shared) === lines.at(-1 - shared)) shared++;
  const [removed = [], added = []] = [base, lines].map((side) => side.slice(0, side.length - shared));
  const kind = !before ? 'create' : !after ? 'delete' : 'edit';
  return { file, kind, base, hunks: [{ id, start: 0, removed, added }], whole: { before, after } };
}

/** What is left of a change once all its hunks but the `open` ones are in the file. */
export function remainderOf(change: Change, open: readonly string[]): Change {
  const settled = change.hunks.filter(({ id }) => !open.includes(id));
  const hunks = change.hunks.filter(({ id }) => open.includes(id));
  return { ...change, base: applySplices(change.base, settled), hunks: shiftPast(hunks, settled) };
}

export function saveChange(journal: Journal, { file, base, whole, ...edits }: Change): ChangeRecord {
  const save = (value: unknown): string => journal.saveSnapshot(JSON.stringify(value));
  const [hunk] = edits.hunks;
  if (!whole || !hunk) return { file, base: save(base), edits: save(edits) };
  const { movedTo, folders } = edits;
  return { file, base: save([]), edits: save(wholeSchema.encode({ ...whole, id: hunk.id, movedTo, folders })) };
}

/** Undefined when a snapshot is gone or damaged. */
export function loadChange(journal: Journal, { file, ...keys }: ChangeRecord): Change | undefined {
  const base = parseJson(journal.loadSnapshot(keys.base) ?? '', linesSchema);
  const edits = parseJson(journal.loadSnapshot(keys.edits) ?? '', z.union([editsSchema, wholeSchema]));
  if (!base || !edits) return undefined;
  if ('kind' in edits) return { file, base, ...edits };
  const { id, before, after, ...rest } = edits;
  return { ...wholeChange(file, { before, after }, id), ...rest };
}
