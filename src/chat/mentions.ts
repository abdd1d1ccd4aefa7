import type { EntryOf } from '../agent/journal/entries';
import { note } from '../agent/journal/journal';
import { type InputBlock, textBlock } from '../agent/model';
import { describeFailure } from '../base/failure';
import { quotedFile } from '../base/quoted';
import { existsStaged, listStaged } from '../workspace/changes/overlay';
import { type Files, notFound } from '../workspace/tools/files';
import { summarise } from '../workspace/tools/list-files';
import { readForModel, readPicture } from '../workspace/tools/read-file';
import type { Place } from '../workspace/workspace';

const MENTION = /(?<![^\s(])@(?:"([^"\n]+)"|(\S*[^\s.,;:!?)]))/g;
const ISSUE_IDENTIFIER = /^[a-z][a-z\d]*-\d+$/i;
const LIKE_A_PATH = /^\.{0,2}\/[\w.]|^[\p{L}\d_./-]*(\.\p{L}\w{0,3}|\w\/)$/u;
const MAX_MENTIONS = 10;

export type DescribeIssue = (reference: string, signal: AbortSignal) => Promise<InputBlock[]>;

/**
 * The files, folders and issues that a message names with @. A path that cannot be attached is reported. Anything else
 * after an @, such as a package or a decorator, is just text.
 */
export async function mentionNotes(
  text: string,
  files: Files,
  describeIssue: DescribeIssue,
  signal: AbortSignal,
): Promise<EntryOf<'note'>[]> {
  const { area } = files;

  async function contentAt(place: Place): Promise<InputBlock[] | undefined> {
    if (place.kind !== 'folder' && (await existsStaged(area, place.file)))
      return (
        (await readPicture(files, place, {}, signal)) ?? [
          textBlock(quotedFile('file', place.name, await readForModel(files, place, {}, signal))),
        ]
      );
    // A folder may so far hold only staged files.
    const names = (await listStaged(area, place.file, signal)).files.map((file) => area.workspace.nameOf(file));
    if (names.length === 0 && place.kind !== 'folder') return undefined;
    return [textBlock(quotedFile('folder', place.name, summarise(names.sort(), place.name.split('/').length)))];
  }

  async function isInFolder(mention: string): Promise<boolean> {
    const first = /^[^/]+(?=\/)/.exec(mention)?.[0];
    return first !== undefined && (await area.workspace.resolve(first).catch(() => undefined))?.kind === 'folder';
  }

  async function contentOf(mention: string, isQuoted: boolean): Promise<InputBlock[] | undefined> {
    const isPath = isQuoted || LIKE_A_PATH.test(mention) || (await isInFolder(mention));
    const resolving = area.workspace.resolve(mention);
    const place = await (isPath ? resolving : resolving.catch(() => undefined));
    const content = place && (await contentAt(place));
    if (content) return content;
    if (ISSUE_IDENTIFIER.test(mention)) return describeIssue(mention, signal);
    if (isPath && place) throw await notFound(files, place, signal);
    return undefined;
  }

  const mentions = new Map([...text.matchAll(MENTION)].map(([, quoted, bare]) => [quoted ?? bare ?? '', !bare]));
  const notes: EntryOf<'note'>[] = [];
  for (const [mention, isQuoted] of mentions) {
    if (notes.length === MAX_MENTIONS) {
      const label = `Only the first ${MAX_MENTIONS} mentions were attached`;
      return [...notes, note(`${label}. Read the others yourself.`, { label })];
    }
    try {
      const content = await contentOf(mention, isQuoted);
      if (content) notes.push({ type: 'note', content });
    } catch (error) {
      signal.throwIfAborted();
      const { message } = describeFailure(error);
      // What follows the cause is advice for the model.
      const cause = (message.startsWith(`${mention} `) ? `it${message.slice(mention.length)}` : message).replace(
        /\. (?!Did you mean).*|\.$/s,
        '',
      );
      notes.push(note(`${mention} was not attached: ${message}`, { label: `${mention} was not attached: ${cause}` }));
    }
  }
  return notes;
}
