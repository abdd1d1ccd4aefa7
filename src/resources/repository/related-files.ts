import { escapeRegExp } from '../../base/regexp';
import { wordsOf } from '../../linear/tools/words';
import type { Workspace } from '../../workspace/workspace';
import { languageOf } from './languages';

const MAX_FILES = 4;
const MAX_SYMBOLS = 12;
const MAX_MATCHES = 300;
const MAX_SEARCHED_FILES = 20_000;
const OTHER_FILE_WEIGHT = 0.7;
const POINTS = { named: 100, symbol: 6, titleWord: 4, otherWord: 1.5, enough: 2.5 };

// Quoted code, camelCase, snake_case and capitals such as CSRF.
const SYMBOL = /`[^`\s]{4,60}`|\b(?:[A-Za-z][a-z\d]+[A-Z]\w+|[A-Za-z\d]+_\w+|[A-Z]{4,})\b/g;

export interface ListedFile {
  file: string;
  name: string;
}

export const baseName = (name: string): string => name.slice(name.lastIndexOf('/') + 1).toLowerCase();

/** The files that the issue names, whose names share its rarer words, or that hold the symbols it mentions. */
export async function relatedFiles(
  workspace: Workspace,
  files: ListedFile[],
  { title, text }: { title: string; text: string },
  signal: AbortSignal,
): Promise<ListedFile[]> {
  const scores = new Map<ListedFile, number>();
  /** Gives each file points, and fewer the more files match. */
  function award(holders: Iterable<ListedFile>, points: number): void {
    const distinct = new Set(holders);
    for (const file of distinct) {
      const weight = (languageOf(file.name) ? 1 : OTHER_FILE_WEIGHT) / distinct.size ** 0.25;
      scores.set(file, (scores.get(file) ?? 0) + points * weight);
    }
  }

  const paths = [...new Set(text.toLowerCase().match(/[\p{L}\p{N}_@./-]+/gu))]
    .map((path) => `/${path.replace(/^\.?\/|\.+$/g, '')}`)
    .filter((path) => /\.\w+$/.test(path));
  const byBase = group(files, ({ name }) => [baseName(name)]);
  for (const path of paths) {
    const isNamed = ({ name }: ListedFile): boolean =>
      `/${name.toLowerCase()}`.endsWith(path) || path.endsWith(`/${name.toLowerCase()}`);
    award(byBase.get(baseName(path))?.filter(isNamed) ?? [], POINTS.named);
  }

  const code = files.filter(({ name }) => languageOf(name) !== undefined || /\.mdx?$/i.test(name));
  const byWord = group(code, ({ name }) =>
    wordsOf(
      name
        .split('/')
        .slice(-2)
        .join('/')
        .replace(/\.\w+$/, ''),
    ),
  );
  const titleWords = new Set(wordsOf(title));
  for (const word of new Set(wordsOf(text))) {
    award(byWord.get(word) ?? [], titleWords.has(word) ? POINTS.titleWord : POINTS.otherWord);
  }

  for (const holders of await symbolHolders(workspace, code, text, signal)) award(holders, POINTS.symbol);
  return [...scores]
    .filter(([, score]) => score >= POINTS.enough)
    .sort(([a, scoreA], [b, scoreB]) => scoreB - scoreA || a.name.length - b.name.length)
    .slice(0, MAX_FILES)
    .map(([file]) => file);
}

/** For each symbol in the text, the files that hold it. */
async function symbolHolders(
  workspace: Workspace,
  code: ListedFile[],
  text: string,
  signal: AbortSignal,
): Promise<ListedFile[][]> {
  // "`POST /notes`" quotes two symbols, and "`save(note)`" one.
  const quoted = text.replace(/`[^`\n]+`/g, (code) => code.replace(/\([^`]*/, '').replaceAll(' ', '` `'));
  const symbols = [...new Set(quoted.match(SYMBOL)?.map((it) => it.replaceAll('`', '')))].slice(0, MAX_SYMBOLS);
  const searched = new Map(code.slice(0, MAX_SEARCHED_FILES).map((listed) => [listed.file, listed]));
  if (symbols.length === 0 || searched.size === 0) return [];
  const pattern = new RegExp(symbols.map(escapeRegExp).join('|'));
  const { matches } = await workspace.search(
    { files: [...searched.keys()], texts: new Map() },
    { pattern, secrets: [], limit: MAX_MATCHES },
    signal,
  );
  return symbols.map((symbol) =>
    matches.flatMap((match) => (match.text.includes(symbol) ? (searched.get(match.file) ?? []) : [])),
  );
}

function group(files: ListedFile[], keysOf: (file: ListedFile) => string[]): Map<string, ListedFile[]> {
  const groups = new Map<string, ListedFile[]>();
  for (const file of files) {
    for (const key of keysOf(file)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)?.push(file);
    }
  }
  return groups;
}
