import type { EntryOf } from '../agent/journal/entries';
import { note } from '../agent/journal/journal';
import { MAX_RESULT_BYTES } from '../base/limits';
import { shorten } from '../base/text';
import type { Files } from '../workspace/tools/files';

// A repository with both usually points one at the other.
const INSTRUCTION_FILES = ['AGENTS.md', 'CLAUDE.md'];

/** Each root's instructions for agents. */
export async function instructionNotes({ area: { workspace }, secrets }: Files): Promise<EntryOf<'note'>[]> {
  async function readFirst(prefix: string): Promise<EntryOf<'note'>[]> {
    for (const file of INSTRUCTION_FILES) {
      const place = await workspace.resolve(prefix + file).catch(() => undefined);
      if (place?.kind !== 'file' || secrets.withholds(place)) continue;
      const text = (await workspace.read(place.file).catch(() => undefined))?.text.trim();
      if (!text) continue;
      const heading = `The repository's conventions, from ${place.givenName}. Follow them unless the user says otherwise.`;
      const label = `Following ${place.givenName}`;
      return [note(`${heading}\n\n${shorten(secrets.redact(text), MAX_RESULT_BYTES)}`, { pinned: true, label })];
    }
    return [];
  }

  const roots = workspace.rootNames();
  return (await Promise.all(roots.map((root) => readFirst(roots.length > 1 ? `${root}/` : '')))).flat();
}
