import { dirname } from 'node:path';
import picomatch from 'picomatch/posix';
import * as z from 'zod';
import type { Entry, EntryOf } from '../agent/journal/entries';
import { callsIn } from '../agent/journal/history';
import { type Journal, note } from '../agent/journal/journal';
import { sha256 } from '../base/digest';
import { MAX_RESULT_BYTES } from '../base/limits';
import { isWithin } from '../base/paths';
import { byteLength, shorten } from '../base/text';
import { DEPENDENCY_FOLDERS } from '../workspace/disk/walk';
import { withImports } from './imports';
import { foldersBelow, type Level, outerLevels, slashed, type Sources } from './levels';
import { type Rule, rulesAt } from './rules';
import { findSkills, skillListing } from './skills';

// They outlast every summary, so together they must leave room for the work.
const MAX_TOTAL_BYTES = 150_000;

const path = z.string().optional().catch(undefined);
const pathsSchema = z.object({ file_path: path, new_path: path, directory_path: path }).catch({});

type Note = EntryOf<'note'>;

/** What a conversation is told of the conventions. All of it comes as notes, so the prompt never changes. */
interface Instructions {
  /** Those that always apply, and the list of skills. */
  opening(): Promise<Note[]>;
  /** Those of the folders and kinds of file that the agent has just come to. */
  arrived(): Promise<Note[]>;
}

export function watchInstructions(journal: Journal, sources: Sources): Instructions {
  const { workspace } = sources;
  const byFolder = new Map<string, Rule[]>();
  const offered = new Set<Rule>();
  let outer: Level[] | undefined;
  let next = 0;

  async function rulesOf(levels: Level[], faults: string[]): Promise<Rule[]> {
    for (const level of levels)
      if (!byFolder.has(level.folder)) byFolder.set(level.folder, await rulesAt(sources, level, faults));
    return levels.flatMap(({ folder }) => byFolder.get(folder) ?? []);
  }

  async function rulesFor(given: string, faults: string[]): Promise<Rule[]> {
    const place = await workspace.resolve(given).catch(() => undefined);
    outer ??= outerLevels(sources);
    const own = place && outer.findLast(({ folder, root }) => folder === root && isWithin(root, place.file));
    // What a package's authors tell their own agents is no convention of this project.
    if (
      !own ||
      slashed(own.folder, place.file)
        .split('/')
        .some((it) => DEPENDENCY_FOLDERS.has(it))
    )
      return [];
    const above = outer.filter(({ root }) => root === undefined || root === own.root);
    const below = foldersBelow(own.folder, place.kind === 'folder' ? place.file : dirname(place.file));
    const fits = ({ level, applies }: Rule): boolean =>
      Array.isArray(applies) && matchesAny(applies, slashed(level.root ? level.folder : own.folder, place.file));
    const inner = await rulesOf(
      below.map((folder) => ({ ...own, folder })),
      faults,
    );
    return [...(await rulesOf(above, [])).filter(fits), ...inner.filter((it) => it.applies === 'always' || fits(it))];
  }

  async function notesOf(rules: Rule[], faults: string[]): Promise<Note[]> {
    const fresh: Rule[] = [];
    for (const rule of rules) {
      if (!offered.has(rule)) fresh.push(...(await withImports(sources, rule, faults)));
      offered.add(rule);
    }
    return [...ruleNotes(fresh, journal.entries, sources), ...faultNotes(faults, journal.entries)];
  }

  return {
    async opening() {
      // An opening that failed half way is made again.
      byFolder.clear();
      const faults: string[] = [];
      const rules = await rulesOf((outer = outerLevels(sources)), faults);
      const listing = skillListing(await findSkills(sources, faults));
      return [
        ...(await notesOf(
          rules.filter(({ applies }) => applies === 'always'),
          faults,
        )),
        ...listing,
      ];
    },
    async arrived() {
      const calls = journal.entries
        .slice(next)
        .flatMap((it) => (it.type === 'reply' && it.kept ? callsIn(it.content) : []));
      next = journal.entries.length;
      const [rules, faults]: [Rule[], string[]] = [[], []];
      for (const given of new Set(calls.flatMap(({ input }) => Object.values(pathsSchema.parse(input)))))
        if (given) rules.push(...(await rulesFor(given, faults)));
      return notesOf(rules, faults);
    },
  };
}

/** A glob with no slash fits a file's name at any depth, and one that names a folder fits all in it. */
function matchesAny(globs: string[], name: string): boolean {
  const cleaned = globs
    .map((glob) => glob.replace(/^\.?\//, '').replace(/\/$/, ''))
    .filter((it) => it && !it.startsWith('!'));
  const patterns = cleaned.flatMap((glob) => [glob.includes('/') ? glob : `**/${glob}`, `${glob}/**`]);
  return picomatch.isMatch(name, patterns, { dot: true });
}

/** One note for the rules that the conversation lacks. Repositories often keep one text under several names. */
function ruleNotes(rules: Rule[], entries: readonly Entry[], sources: Sources): Note[] {
  if (rules.length === 0) return [];
  const earlier = entries.filter((entry): entry is Note => entry.type === 'note' && entry.instructions !== undefined);
  const known = new Set(earlier.flatMap(({ instructions = [] }) => instructions));
  let room = MAX_TOTAL_BYTES - byteLength(JSON.stringify(earlier.map(({ content }) => content)));
  const [parts, names, instructions]: [string[], string[], string[]] = [[], [], []];
  for (const rule of rules) {
    const scope = scopeOf(rule, sources);
    const keys = [rule.name, sha256(scope + rule.text).slice(0, 16)];
    if (keys.some((key) => known.has(key))) continue;
    for (const key of keys) known.add(key);
    instructions.push(...keys);
    const text = shorten(rule.text, Math.max(0, Math.min(room, MAX_RESULT_BYTES)));
    room -= byteLength(text);
    const isCut = text !== rule.text;
    parts.push(
      `From ${rule.name}${scope}:\n${text}${isCut ? '\n[Cut for length. Read the rest if you need it.]' : ''}`,
    );
    names.push(isCut ? `${rule.name} (cut for length)` : rule.name);
  }
  if (names.length === 0) return [];
  const heading =
    'Conventions to follow unless the user says otherwise. Where they differ, the nearest to a file wins.';
  return [
    note([heading, ...parts].join('\n\n'), { pinned: true, label: `Following ${names.join(', ')}`, instructions }),
  ];
}

function scopeOf({ level: { folder, root }, applies }: Rule, { workspace }: Sources): string {
  const name = root !== undefined && isWithin(root, folder) ? workspace.nameOf(folder) : '';
  const scope = [Array.isArray(applies) && applies.join(', '), name && `${name}/`].filter(Boolean).join(' in ');
  return scope && `, for ${scope}`;
}

/** For the user alone, once each. */
function faultNotes(faults: string[], entries: readonly Entry[]): Note[] {
  const labels = new Set(faults.map((fault) => `Left out of the instructions: ${fault}`));
  const untold = [...labels].filter((label) => !entries.some((it) => it.type === 'note' && it.label === label));
  return untold.map((label) => ({ type: 'note', content: [], label }));
}
