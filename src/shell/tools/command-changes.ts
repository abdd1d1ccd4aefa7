import { describeFailure, Failure } from '../../base/failure';
import { type FileState, isExecutable, sameState, textIn } from '../../base/file-state';
import { groupByFolder } from '../../base/folders';
import { MAX_COLLECTED } from '../../base/limits';
import { plural } from '../../base/text';
import { changeBetween } from '../../workspace/changes/change';
import { applySplices } from '../../workspace/changes/hunks';
import {
  existsStaged,
  type Proposal,
  proposeRevision,
  proposeWhole,
  stagedState,
} from '../../workspace/changes/overlay';
import type { StagingArea } from '../../workspace/changes/staging-area';
import { type Files, isWithheld, printable } from '../../workspace/tools/files';
import { type Outcome, stageOrWrite } from '../../workspace/tools/propose';
import type { Place } from '../../workspace/workspace';
import type { DraftChange, FileStates } from '../types';

const MAX_LISTED = 20;

function explain(problem: Extract<DraftChange, { problem: string }>['problem']): string {
  switch (problem) {
    case 'too_large':
      return 'it is past the limit of 10 MB for a file. Have git ignore it, or write it to $TMPDIR';
    case 'too_many':
      return `that is past the limit of ${plural(MAX_COLLECTED.files, 'file')} and 200 MB for one command. Have git ignore them, or use access "workspace"`;
    case 'changed_meanwhile':
      return 'the user changed it while the command ran. Run the command again';
    case 'hidden':
      return 'it may hold the user’s secrets';
  }
}

export interface StagedChanges {
  /** The files that were staged or written, as they now are. */
  states: FileStates;
  /** What to tell the model. Empty if the command changed nothing. */
  summary: string;
  /** False if a change was not kept. */
  isWhole: boolean;
}

/** Makes a command's changes to the draft edits like any other. The caller has the staging area to itself. */
export async function stageCommandChanges(files: Files, changes: DraftChange[]): Promise<StagedChanges> {
  const { area } = files;
  const states: FileStates = new Map();
  const groups = new Map<string, string[]>();
  const add = (heading: string, name: string): void =>
    void (groups.get(heading) ?? groups.set(heading, []).get(heading))?.push(name);

  const refuse = (file: string, error: unknown): void => {
    const name = area.workspace.nameOf(file);
    const { message } = describeFailure(error);
    const reason = message.startsWith(`${name} `) ? `it${message.slice(name.length)}` : message;
    add(`Its change was not kept, since ${reason.replace(/\.$/, '')}`, name);
  };

  const checked: CheckedChange[] = [];
  let lostNewFile = false;
  for (const change of changes) {
    try {
      checked.push(await check(files, change));
    } catch (error) {
      refuse(change.file, error);
      lostNewFile ||= 'after' in change ? !change.before : !(await existsStaged(area, change.file).catch(() => false));
    }
  }
  // Deletions come first, since a new file can need the place of an old one.
  for (const change of checked.toSorted((a, b) => Number(!b.after) - Number(!a.after))) {
    try {
      if (!change.after && lostNewFile)
        throw new Failure('refused', 'it may have been moved to a file that was not kept');
      const outcome = await stage(files, change);
      const verb = !change.before ? 'created' : change.after ? 'changed' : 'deleted';
      add(`It ${verb} (${outcome.isWritten ? 'written' : 'staged for the user’s review'})`, change.place.name);
      states.set(change.file, change.after);
    } catch (error) {
      refuse(change.file, error);
    }
  }
  const summary = [...groups].map(([heading, names]) => `${heading}: ${summarise(names)}.`).join('\n');
  return { states, summary, isWhole: states.size === changes.length };
}

type CheckedChange = Extract<DraftChange, { after: unknown }> & { place: Place; onDisk: FileState | undefined };

async function check(files: Files, change: DraftChange): Promise<CheckedChange> {
  if ('problem' in change) throw new Failure('refused', explain(change.problem));
  const { area } = files;
  const { file, before } = change;
  const name = area.workspace.nameOf(file);
  if (name === file) throw new Failure('refused', 'it is outside the workspace. Ask the user to open the folder above');
  const onDisk = await area.workspace.readState(file);
  const place: Place = { file, name, givenName: name, isLink: false, kind: onDisk ? 'file' : 'missing' };
  if (isWithheld(files, place)) throw new Failure('refused', explain('hidden'));
  if (!sameState(before, await stagedState(area, file))) throw new Failure('conflict', explain('changed_meanwhile'));
  return { ...change, place, onDisk };
}

function stage(files: Files, { file, after, place, onDisk }: CheckedChange): Promise<Outcome> {
  const { area } = files;
  const propose = async (): Promise<Proposal> =>
    (await proposeAsText(area, file, onDisk, after).catch(() => undefined)) ?? proposeWhole(area, file, after);
  // A link can lead anywhere, so it is never written unseen.
  return stageOrWrite(after?.isLink ? { ...files, acceptAs: () => undefined } : files, [place], propose);
}

/** Undefined unless accepting the hunks would give exactly these bytes. */
async function proposeAsText(
  area: StagingArea,
  file: string,
  onDisk: FileState | undefined,
  after: FileState | undefined,
): Promise<Proposal | undefined> {
  const { workspace } = area;
  const source = area.changes().find(({ movedTo }) => movedTo === file)?.file ?? file;
  if (onDisk?.isLink || after?.isLink) return undefined;
  const now = await workspace.read(source);
  if (!after) return proposeRevision(area, file, () => undefined);
  if (!now) {
    const text = textIn(after);
    if (text === undefined || text.startsWith('\ufeff')) return undefined;
    return {
      change: { ...changeBetween(file, undefined, text), format: { encoding: 'utf8', bom: false, mode: after.mode } },
    };
  }

  const text = await workspace.decode(after.bytes, now.format);
  if (text === undefined || isExecutable(after) !== isExecutable({ ...after, mode: now.format.mode ?? 0 }))
    return undefined;
  const proposal = await proposeRevision(area, file, () => text);
  const { base, hunks, whole } = proposal.change;
  return !whole && applySplices(base, hunks).join('') === text ? proposal : undefined;
}

function summarise(names: string[]): string {
  const groups = groupByFolder(
    names.map((name) => ({ name })),
    MAX_LISTED,
  );
  return Array.from(
    groups,
    ([name, { length }]) => (length > 1 ? `${plural(length, 'file')} in ` : '') + printable(name),
  ).join(', ');
}
