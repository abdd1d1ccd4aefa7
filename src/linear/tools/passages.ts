import { wordsOf } from './words';

const PASSAGE_LENGTH = 1_000;
const PASSAGES_PER_SOURCE = 3;
const PREFIX_LENGTH = 4;

export interface Source {
  title: string;
  text: string;
  /** How to cite these lines. */
  cite(firstLine: number, lastLine: number): string;
}

export interface Passage {
  source: Source;
  heading: string;
  firstLine: number;
  lastLine: number;
  text: string;
}

/** Cuts a document at its headings, and a long section at paragraphs, else lines, else anywhere. */
function passagesOf(source: Source): Passage[] {
  const passages: Passage[] = [];
  let current: Passage | undefined;
  let heading = '';
  let inCode = false;
  for (const [index, line] of source.text.split(/\r\n?|\n/).entries()) {
    if (/^\s*(```|~~~)/.test(line)) inCode = !inCode;
    const title = inCode ? undefined : /^(?:#{1,6}|={1,6}) (.{1,200})/.exec(line)?.[1];
    const isBlank = !line.trim();
    if (title || (isBlank && !inCode && current && current.text.length > PASSAGE_LENGTH / 2)) current = undefined;
    heading = title ?? heading;
    if (isBlank && current) current.text += '\n';

    for (let start = 0; !isBlank && start < line.length; start += PASSAGE_LENGTH) {
      const piece = line.slice(start, start + PASSAGE_LENGTH).toWellFormed();
      if (!current || current.text.length + piece.length > 1.5 * PASSAGE_LENGTH) {
        current = { source, heading, firstLine: index + 1, lastLine: index + 1, text: '' };
        passages.push(current);
      }
      current.text += `${piece}\n`;
      current.lastLine = index + 1;
    }
  }
  return passages;
}

/** Best first, by BM25, with no one document filling the list. */
export async function rankPassages(sources: Source[], query: string, limit: number): Promise<Passage[]> {
  const { default: MiniSearch } = await import('minisearch');
  const wanted = wordsOf(query);
  const isPrefix = (word: string): boolean => word.length >= PREFIX_LENGTH;
  const index = new MiniSearch({
    fields: ['title', 'heading', 'text'],
    tokenize: wordsOf,
    // The index serves one query, so it holds only the words that can match.
    processTerm: (term) => wanted.some((word) => (isPrefix(word) ? term.startsWith(word) : term === word)) && term,
    searchOptions: { prefix: isPrefix, boost: { heading: 2, title: 1.5 } },
  });
  const passages = sources.flatMap(passagesOf);
  const rows = passages.map(({ source, heading, text }, id) => ({ id, title: source.title, heading, text }));
  await index.addAllAsync(rows, { chunkSize: 200 });

  const best: Passage[] = [];
  for (const { id } of index.search(query)) {
    const passage = passages[id as number];
    if (!passage || best.filter(({ source }) => source === passage.source).length === PASSAGES_PER_SOURCE) continue;
    if (best.push(passage) === limit) break;
  }
  return best;
}
