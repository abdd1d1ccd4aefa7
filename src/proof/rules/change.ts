import { diffArrays } from 'diff';
import { matchAnywhere } from '../../base/globs';
import type { ChangedFile } from '../../git/project-git';
import type { Tree } from '../tree';
import { type File, type Inside, meaningOf, readFile } from './file';

export interface Change {
  before: Tree;
  after: Tree;
  files: ChangedFile[];
}

export interface Parts {
  /**
   * What the base needs in order to run the work's tests: each changed or new test file, helper, fixture, snapshot and
   * saved browser check. With `text`, the file is a source file with tests inside, and that is the base's source with
   * the work's tests in it.
   */
  tests: { path: string; text?: string }[];
  /** The new files that are not tests. */
  newSources: string[];
  /** Whether anything changed but tests, comments, white space, docs and empty files. */
  changesBehaviour: boolean;
}

export interface Versions extends ChangedFile {
  before: File;
  after: File;
}

const isProse = matchAnywhere([
  '*.{md,rst,adoc}',
  '{README,CHANGELOG,CHANGES,HISTORY,NEWS,LICENSE,LICENCE,NOTICE,AUTHORS,TODO}{,.txt}',
  '{doc,docs}/**/*.{txt,mdx,png,jpg,gif,svg}',
]);
const isReadByProgram = matchAnywhere(['{src,lib,app,content,prompts,templates}/**/!(README*|CHANGELOG*)']);
const DIFF_LIMIT = { maxEditLength: 2000 };

export async function readVersions({ before, after, files }: Change): Promise<Versions[]> {
  const versions: Versions[] = [];
  for (const file of files) {
    const [old, current] = await Promise.all([readFile(before, file.path), readFile(after, file.path)]);
    versions.push({ ...file, before: old, after: current });
  }
  return versions;
}

/** `named` are the files that the proof lists or its command names. They count as tests, unless they have tests inside source. */
export async function splitChange(change: Change, named: string[]): Promise<Parts> {
  const parts: Parts = { tests: [], newSources: [], changesBehaviour: false };
  const versions = await readVersions(change);
  const newModules = versions
    .filter(({ status, after }) => status === 'added' && (after.isTest || after.inside.length > 0))
    .flatMap(({ path }) => /(\w+)(\/mod)?\.rs$/.exec(path)?.[1] ?? []);

  for (const { path, status, before, after } of versions) {
    const hasSource = after.inside.length > 0 && (meaningOf(after) !== '' || meaningOf(before) !== '');
    // A source file does not become a test file by gaining a test.
    const isTest = status === 'added' ? after.isTest : before.isTest;
    if (isTest || (!hasSource && (named.includes(path) || (status === 'added' && after.inside.length > 0)))) {
      if (status !== 'deleted') parts.tests.push({ path });
      continue;
    }
    // Rust runs the tests of a new file only once another file declares it.
    const declarations = newModules
      .map((name) => `mod ${name};`)
      .filter((line) => after.text.includes(line) && !before.text.includes(line));
    if (testsOf(after) !== testsOf(before) && after.inside.length > 0)
      parts.tests.push({ path, text: withTests(before, after, declarations) });
    else if (declarations.length > 0) parts.tests.push({ path, text: [before.text, ...declarations, ''].join('\n') });
    else if (status === 'added') parts.newSources.push(path);

    if (isProse(path) && !isReadByProgram(path)) continue;
    // With the same text on both sides, what changed is the mode or a submodule's commit.
    const isSameText = status === 'changed' && (await change.before.read(path)) === (await change.after.read(path));
    if (isSameText || meaningOf(before) !== meaningOf(after)) parts.changesBehaviour = true;
  }
  return parts;
}

const testsOf = ({ text, inside }: File): string => inside.map(({ start, end }) => text.slice(start, end)).join('\n');

/** The lines of the source, with each test among them as one piece. */
function piecesOf({ text, inside }: File): (string | Inside)[] {
  const linesOf = (part: string): string[] => part.match(/.*\n|.+/g) ?? [];
  let from = 0;
  const pieces = inside.flatMap((test) => {
    const start = from + text.slice(from, test.start).replace(/(?<=^|\n)[ \t]+$/, '').length;
    const lines = linesOf(text.slice(from, start));
    from = test.end + (text[test.end] === '\n' ? 1 : 0);
    return [...lines, { ...test, start }];
  });
  return [...pieces, ...linesOf(text.slice(from))];
}

/** Tests at the top level go last. The others go where they are in the work, going by the lines around them. */
function withTests(before: File, after: File, lastLines: string[]): string {
  const textOf = (piece: string | Inside): string =>
    typeof piece === 'string' ? piece : `${after.text.slice(piece.start, piece.end)}\n`;
  const source = piecesOf(before).filter((piece) => typeof piece === 'string');
  const work = piecesOf(after).filter((piece) => typeof piece === 'string' || !piece.isTopLevel);
  const runs = diffArrays<string | Inside>(source, work, DIFF_LIMIT) ?? [
    { value: source, added: false, removed: true },
  ];
  const merged: string[] = [];
  for (const [index, { value, added }] of runs.entries()) {
    const text = (added ? value.filter((piece) => typeof piece !== 'string') : value).map(textOf).join('');
    const leadsReplacedLines = added && typeof value[0] !== 'string' && runs[index - 1]?.removed;
    merged.splice(leadsReplacedLines ? -1 : merged.length, 0, text);
  }
  const last = after.inside.filter(({ isTopLevel }) => isTopLevel).map(textOf);
  return [merged.join(''), ...lastLines, ...last].join('\n');
}
