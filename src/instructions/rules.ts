import { join } from 'node:path';
import { describeFailure } from '../base/failure';
import { type Fields, splitFrontMatter } from './front-matter';
import { filesUnder, isFile, type Level, nameIn, readSource, type Sources } from './levels';

const PLAIN_FILES = [
  'AGENTS.md',
  'CLAUDE.md',
  '.claude/CLAUDE.md',
  '.cursorrules',
  '.github/copilot-instructions.md',
  'CLAUDE.local.md',
];

/** From the start, once the agent works on a file that fits a glob, or only when it or the user asks. */
type Applies = 'always' | string[] | 'on_request';

const byGlobs = (globs: string[], otherwise: Applies): Applies =>
  globs.some((glob) => /^\*\*(\/\*)?$/.test(glob)) ? 'always' : globs.length > 0 ? globs : otherwise;

const RULE_FOLDERS: { folder: string; ending: RegExp; applies: (fields: Fields) => Applies }[] = [
  { folder: '.claude/rules', ending: /\.md$/, applies: ({ paths }) => byGlobs(paths, 'always') },
  {
    folder: '.cursor/rules',
    ending: /\.mdc?$/,
    applies: ({ alwaysApply, globs }) => (alwaysApply ? 'always' : byGlobs(globs, 'on_request')),
  },
  {
    folder: '.github/instructions',
    ending: /\.instructions\.md$/,
    applies: ({ applyTo }) => byGlobs(applyTo, 'on_request'),
  },
];

/** One file of instructions. */
export interface Rule {
  level: Level;
  file: string;
  name: string;
  text: string;
  applies: Applies;
  description?: string;
}

/** The rules that a folder holds, in every tool's convention. `faults` gets why a file could not be read. */
export async function rulesAt(sources: Sources, level: Level, faults: string[]): Promise<Rule[]> {
  // At home, the other names belong to whatever project someone once unpacked there.
  const isWanted = (path: string): boolean => level.root !== undefined || path.startsWith('.claude/');
  const plain = PLAIN_FILES.filter(isWanted).map((path) => join(level.folder, path));
  const found = [
    ...plain.filter(isFile).map((file) => ({ file, applies: undefined })),
    ...RULE_FOLDERS.filter(({ folder }) => isWanted(folder)).flatMap(({ folder, ending, applies }) =>
      filesUnder(join(level.folder, folder), ending).map((file) => ({ file, applies })),
    ),
  ];
  const rules: Rule[] = [];
  for (const { file, applies } of found) {
    try {
      const name = nameIn(sources, level, file);
      const text = (await readSource(sources, level, file)).trim();
      const split = applies && (await splitFrontMatter(name, text));
      const own = split && { text: split.body, applies: applies(split.fields), description: split.fields.description };
      rules.push({ level, file, name, text, applies: 'always', ...own });
    } catch (error) {
      faults.push(describeFailure(error).message);
    }
  }
  return rules.filter(({ text }) => text);
}
