import { note } from '../../agent/journal/journal';
import type { ToolOutput } from '../../agent/tool';
import { describeFailure, Failure } from '../../base/failure';
import { countPlaceholders } from '../../base/redaction/redaction';
import { plural } from '../../base/text';
import { applyParts, UnrecordedWrite } from '../changes/decisions';
import { countLines, splicesBetween } from '../changes/hunks';
import { splitLines, withLf } from '../changes/lines';
import { type Proposal, proposeRevision } from '../changes/overlay';
import { isMassDeletion, isSettled, partsOf, reviewChange } from '../changes/review';
import type { Place } from '../workspace';
import { type Files, requireFile } from './files';

// What the tools that change files have in common.

const STAGED = 'Staged for the user’s review.';

/** What became of a proposal. `message` tells the model. */
export interface Outcome {
  isWritten: boolean;
  message: string;
}

export async function resolveEditable(files: Files, path: string): Promise<Place> {
  const place = requireFile(files, await files.area.workspace.resolve(path));
  if (!/\.ipynb$/i.test(place.name)) return place;
  throw new Failure(
    'refused',
    `${place.name} is a notebook, which these tools cannot change. Tell the user what to do.`,
  );
}

/** Deleting or moving through a link would act on the file that it points to. */
export async function resolveRemovable(files: Files, path: string): Promise<Place> {
  const place = await resolveEditable(files, path);
  if (!place.isLink) return place;
  throw new Failure('refused', `${place.givenName} is a link to ${place.name}. Ask the user to move or delete links.`);
}

/** Stages the proposal, or writes it at once if the chat accepts edits. */
export async function stageOrWrite(files: Files, places: Place[], propose: () => Promise<Proposal>): Promise<Outcome> {
  const { area } = files;
  if (files.isPlanning?.()) throw new Failure('refused', 'the user has yet to approve your plan.');
  const turn = files.acceptAs(places.flatMap(({ name, givenName }) => [name, givenName]));
  // An edit on top of one that awaits review would carry that one in with it.
  const touching = area.changes().filter((it) => places.some(({ file }) => file === it.file || file === it.movedTo));
  const buildsOnStaged =
    turn !== undefined && (await Promise.all(touching.map(({ file }) => area.review(file)))).some(Boolean);
  const { change, now } = await propose();
  const stage = (message: string): Outcome => {
    area.put(change);
    return { isWritten: false, message };
  };
  if (turn === undefined || buildsOnStaged) return stage(STAGED);
  const review = await reviewChange(change, area.workspace, now);
  if (isSettled(review)) return stage(STAGED);
  try {
    await applyParts(area, review, partsOf(review, false), turn);
    return { isWritten: true, message: 'Written.' };
  } catch (error) {
    if (error instanceof UnrecordedWrite) throw error;
    const { message } = describeFailure(error);
    const outcome = stage(`${STAGED} It could not be written: ${message}`);
    area.journal.append(note(`${review.name} is staged, and not on the disk.`, { label: message }));
    return outcome;
  }
}

/** Stages what `revise` makes of the file's text. Undefined means no file. */
export function proposeText(
  files: Files,
  place: Place,
  revise: (before: string | undefined) => string | undefined | Promise<string | undefined>,
): Promise<ToolOutput> {
  const { area, seen } = files;
  return area.exclusively(async () => {
    let before: string | undefined;
    let after: string | undefined;
    const outcome = await stageOrWrite(files, [place], () =>
      proposeRevision(area, place.file, async (text) => {
        [before, after] = [text, await revise(text)];
        checkRevision(place, before, after);
        return after;
      }),
    );
    if (before === undefined || withLf(seen.get(place.file) ?? '') === withLf(before))
      seen.set(place.file, after ?? '');
    return describeRevision(place, before, after, outcome.message);
  });
}

function checkRevision({ name }: Place, before: string | undefined, after: string | undefined): void {
  if (countPlaceholders(after ?? '') > countPlaceholders(before ?? '')) {
    const advice = 'Edit around that text, or read the value from the environment.';
    throw new Failure('refused', `That would write a [redacted:…] placeholder over a real value. ${advice}`);
  }
  if (before !== undefined && after !== undefined && withLf(before) === withLf(after)) {
    throw new Failure('refused', `${name} already has this text, so nothing changed.`);
  }
}

function describeRevision(
  { name }: Place,
  before: string | undefined,
  after: string | undefined,
  outcome: string,
): ToolOutput {
  const lines = splitLines(before ?? '');
  const splices = splicesBetween(lines, splitLines(after ?? ''));
  const verb = before === undefined ? 'Created' : after === undefined ? 'Deleted' : 'Edited';
  const counts = countLines(splices);
  const isMass = verb === 'Edited' && isMassDeletion(splices, lines.length);
  const warning = isMass
    ? ` This removes ${counts.removed} of its ${plural(lines.length, 'line')}: be sure that you meant to.`
    : '';
  return {
    content: `${verb} ${name} (+${counts.added} -${counts.removed}). ${outcome}${warning}`,
    line: { verb, subject: name, isFile: true, ...counts, remark: isMass ? 'most of the file removed' : undefined },
  };
}
