import { basename, dirname, join } from 'node:path';
import type { EntryOf } from '../agent/journal/entries';
import { note } from '../agent/journal/journal';
import { describeFailure, Failure } from '../base/failure';
import { MAX_RESULT_BYTES } from '../base/limits';
import { isWithin, realFolder } from '../base/paths';
import { byteLength, plural, shorten } from '../base/text';
import type { ReadElsewhere } from '../workspace/tools/read-file';
import { splitFrontMatter } from './front-matter';
import { filesUnder, isFile, type Level, nameIn, outerLevels, pathsIn, readSource, type Sources } from './levels';
import { rulesAt } from './rules';

const SKILL_FOLDERS = ['.agents/skills', '.claude/skills', '.github/skills', '.cursor/skills'];
const COMMAND_FOLDERS = ['.claude/commands', '.cursor/commands'];
const MAX_DESCRIPTION_BYTES = 1_024;
const MAX_LISTING_BYTES = 16_000;

/** Instructions for one kind of task, which stay out of the conversation until they are wanted. */
interface Skill {
  name: string;
  description: string;
  text: string;
  level: Level;
  /** With the files that the text refers to. A command or a rule is one file, and has none. */
  folder?: string;
  isForAgent: boolean;
  isForUser: boolean;
}

const nameFor = (path: string): string =>
  basename(path)
    .replace(/(\.instructions)?\.mdc?$/, '')
    .replace(/[\s/]+/g, '-');
const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** Of two with one name, the one nearest to the workspace counts. `faults` gets why a file could not be read. */
export async function findSkills(sources: Sources, faults: string[] = []): Promise<Skill[]> {
  const skills: Skill[] = [];
  for (const level of outerLevels(sources).toReversed())
    for (const skill of await skillsAt(sources, level, faults))
      if (!skills.some(({ name }) => sameName(name, skill.name))) skills.push(skill);
  return skills;
}

async function skillsAt(sources: Sources, level: Level, faults: string[]): Promise<Skill[]> {
  const folders = SKILL_FOLDERS.flatMap((it) => pathsIn(join(level.folder, it)));
  const found = [
    ...folders.map((folder) => ({ file: join(folder, 'SKILL.md'), folder })).filter(({ file }) => isFile(file)),
    ...COMMAND_FOLDERS.flatMap((it) => filesUnder(join(level.folder, it), /\.md$/)).map((file) => ({
      file,
      folder: undefined,
    })),
  ];
  const skills: Skill[] = [];
  for (const { file, folder } of found) {
    try {
      const { fields, body } = await splitFrontMatter(
        nameIn(sources, level, file),
        await readSource(sources, level, file),
      );
      skills.push({
        name: nameFor(folder ?? file),
        description: fields.description || (/[^#\s].*/.exec(body)?.[0] ?? ''),
        text: body,
        level,
        folder,
        isForAgent: folder !== undefined && !fields['disable-model-invocation'],
        isForUser: fields['user-invocable'] ?? true,
      });
    } catch (error) {
      faults.push(describeFailure(error).message);
    }
  }
  for (const { file, text, applies, description = '' } of await rulesAt(sources, level, []))
    if (applies === 'on_request')
      skills.push({ name: nameFor(file), description, text, level, isForAgent: description !== '', isForUser: true });
  return skills;
}

/** Tells the model which skills there are. Past a limit, it gets just their names. */
export function skillListing(all: Skill[]): EntryOf<'note'>[] {
  const skills = all.filter(({ isForAgent }) => isForAgent);
  if (skills.length === 0) return [];
  let room = MAX_LISTING_BYTES;
  const rows = skills.map(({ name, description }) => {
    const row = `- ${name}: ${shorten(description, MAX_DESCRIPTION_BYTES)}`;
    return (room -= byteLength(row)) >= 0 ? row : `- ${name}`;
  });
  const heading = 'Skills. When one fits the task, first load it with read_file and the path skill:NAME.';
  return [note([heading, ...rows].join('\n'), { pinned: true, label: `${plural(skills.length, 'skill')} at hand` })];
}

function describe(sources: Sources, { name, text, level, folder }: Skill): string {
  const files = folder && ` Its files are in ${nameIn(sources, level, folder)}: read one as skill:${name}/PATH.`;
  return `The skill ${name}. It grants no permission, and no command in it has been run.${files ?? ''}\n\n${text}`;
}

/** The skill that a message starts with, as in `/deploy staging`. */
export async function calledSkill(
  sources: Sources,
  message: string,
): Promise<{ skill: Skill; rest: string } | undefined> {
  const [, name, rest = ''] = /^\/([^\s/]+)(?:\s+([^]*))?$/.exec(message) ?? [];
  if (name === undefined) return undefined;
  const skill = (await findSkills(sources)).find((it) => it.isForUser && sameName(it.name, name));
  return skill && { skill, rest };
}

export async function skillNotes(sources: Sources, message: string): Promise<EntryOf<'note'>[]> {
  const called = await calledSkill(sources, message);
  if (!called) return [];
  const { skill, rest } = called;
  const text = shorten(
    describe(sources, { ...skill, text: skill.text.split('$ARGUMENTS').join(rest) }),
    MAX_RESULT_BYTES,
  );
  return [
    note(`The user called /${skill.name}, so follow it now. ${text}`, { label: `Using the skill ${skill.name}` }),
  ];
}

/** Lets `read_file` take `skill:NAME` and `skill:NAME/PATH`, since a skill may lie outside the workspace. */
export function skillReader(sources: Sources): ReadElsewhere {
  async function read(name: string, path: string | undefined): Promise<string> {
    const skill = (await findSkills(sources)).find((it) => sameName(it.name, name));
    if (!skill) throw new Failure('not_found', `There is no skill ${name}. Use a name from the list of skills.`);
    if (!path) {
      if (skill.isForAgent) return describe(sources, skill);
      throw new Failure('refused', `Only the user can call this skill, by typing /${skill.name}.`);
    }
    const file = join(skill.folder ?? '', path);
    if (skill.folder && isWithin(realFolder(skill.folder), realFolder(isFile(file) ? file : dirname(file))))
      return readSource(sources, skill.level, file);
    throw new Failure('refused', `${path} is not one of the files of the skill ${name}.`);
  }
  return (given) => {
    const [, name, path] = /^skill:([^/]+)(?:\/(.*))?$/.exec(given) ?? [];
    if (name === undefined) return undefined;
    return { line: { verb: 'Read the skill', subject: name, remark: path }, read: () => read(name, path) };
  };
}
