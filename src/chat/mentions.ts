import type { EntryOf } from '../agent/journal/entries';
import { note } from '../agent/journal/journal';
import { type InputBlock, textBlock } from '../agent/model';
import { describeFailure } from '../base/failure';
import { quotedFile } from '../base/quoted';
import { existsStaged } from '../workspace/changes/overlay';
import type { Files } from '../workspace/tools/files';
import { readForModel } from '../workspace/tools/read-file';

const MENTION = /(?<![^\s(])@(?:"([^"\n]+)"|(\S*[^\s.,;:!?)]))/g;
const ISSUE_IDENTIFIER = /^[a-z][a-z\d]*-\d+$/i;
const MAX_MENTIONS = 10;

export type DescribeIssue = (reference: string, signal: AbortSignal) => Promise<InputBlock[]>;

/** The files and issues that a message names with @. Anything else after an @, such as a package, is just text. */
export async function mentionNotes(
  text: string,
  files: Files,
  describeIssue: DescribeIssue,
  signal: AbortSignal,
): Promise<EntryOf<'note'>[]> {
  async function contentOf(mention: string): Promise<InputBlock[] | undefined> {
    const place = await files.area.workspace.resolve(mention).catch(() => undefined);
    if (place && place.kind !== 'folder' && (await existsStaged(files.area, place.file))) {
      const read = await readForModel(files, place, {}, signal);
      return [textBlock(quotedFile('file', place.name, read))];
    }
    return ISSUE_IDENTIFIER.test(mention) ? describeIssue(mention, signal) : undefined;
  }

  const mentions = new Set([...text.matchAll(MENTION)].map(([, quoted, bare]) => quoted ?? bare ?? ''));
  const notes: EntryOf<'note'>[] = [];
  for (const mention of mentions) {
    if (notes.length === MAX_MENTIONS) {
      const label = `Only the first ${MAX_MENTIONS} mentions were attached`;
      return [...notes, note(`${label}. Read the others yourself.`, { label })];
    }
    try {
      const content = await contentOf(mention);
      if (content) notes.push({ type: 'note', content });
    } catch (error) {
      signal.throwIfAborted();
      const label = `${mention} was not attached`;
      notes.push(note(`${label}: ${describeFailure(error).message}`, { label }));
    }
  }
  return notes;
}
