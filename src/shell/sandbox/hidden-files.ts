import { writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { type FileState, PLAIN_MODE } from '../../base/file-state';
import { isWithin } from '../../base/paths';
import { readText } from '../../base/storage/read-text';
import { statsOf } from '../../base/storage/signature';
import { isEnvFile, secretGlobTest } from '../../workspace/secrets/names';
import { entriesIn, openTree } from '../draft/tree';
import { type Logins, withoutLogins } from '../network/logins';
import { linesOf } from '../network/registries';
import type { Project } from '../project';
import { isGitConfig } from '../secret-files';
import type { Rules } from '../session/session-protocol';
import type { Openings } from '../types';
import { isPackageSettings } from '../user-settings';

const NOTICE = '# Throughline hides this file from commands.';

/** A secret file that commands may not read. */
export interface HiddenFile {
  file: string;
  project: Project;
  isTracked: boolean;
  /** What it holds, if that could be read. */
  state: FileState | undefined;
  /** What commands get in its place. */
  standIn: FileState;
}

/** Such a file still works as commands get it, with only its logins taken out. */
export const isMasked = (file: string): boolean => isPackageSettings(file) || isGitConfig(file);

interface Hiding {
  rules: Rules;
  openings: Openings;
  logins: Logins;
  /** In a run's checkout, a file that git does not track is the agent's own. */
  isCheckout: boolean;
}

/** The project's secret files, each with its stand-in. A committed file is no secret, unless the user says so. */
export function hiddenFilesOf(project: Project, { rules, openings, logins, isCheckout }: Hiding): HiddenFile[] {
  const isNamedByUser = secretGlobTest(rules.secretGlobs);
  const { files } = project.secrets.scan(rules);
  return files.flatMap(({ name: given, file }): HiddenFile[] => {
    const isOpen = openings.paths.includes(file) || (openings.envFiles && isEnvFile(given));
    if (isOpen || !isWithin(project.top, file)) return [];
    const { top, index } = project.trackerOf(file);
    const name = relative(top, file);
    const read = tryToRead(top, name);
    const isTracked = index.tracks(name);
    const isPlain = isTracked ? read !== undefined && index.holds(name, read.bytes) : isCheckout;
    if (isPlain && !isNamedByUser(given)) return [];

    const own = readText(file);
    const shared =
      isTracked || isNamedByUser(given) || !isEnvFile(given) ? undefined : linesFromExamples({ top, index }, name, own);
    if (own && shared?.length === settingsIn(own).length) return [];
    // Git takes a file of another size for changed without a look at it.
    const blank = isTracked ? '\n'.repeat(statsOf(file)?.size ?? 0) : [NOTICE, ...(shared ?? []), ''].join('\n');
    const masked = isGitConfig(file) ? withoutLogins(own) : isPackageSettings(file) ? logins.mask(own) : blank;
    const text = isNamedByUser(given) ? blank : masked;
    if (text === own) return [];
    const standIn = { bytes: Buffer.from(text), mode: read?.mode ?? PLAIN_MODE, isLink: false };
    return [{ file, project, isTracked, state: read, standIn }];
  });
}

const settingsIn = (text: string): string[] => linesOf(text).filter((line) => line.trim());

/** The lines of an env file that were copied from a committed example beside it, and so are no secret. */
function linesFromExamples({ top, index }: Pick<Project, 'top' | 'index'>, name: string, text: string): string[] {
  const folder = dirname(name);
  const examples = entriesIn(join(top, folder))
    .map((entry) => join(folder, entry.name))
    .filter((other) => /env/i.test(basename(other)) && index.tracks(other))
    .flatMap((other) => {
      const state = tryToRead(top, other);
      return state && index.holds(other, state.bytes) ? settingsIn(readText(join(top, other))) : [];
    });
  return settingsIn(text).filter((line) => examples.includes(line));
}

function tryToRead(top: string, name: string): FileState | undefined {
  try {
    const state = openTree(top).read(name);
    return state === 'too_large' ? undefined : state;
  } catch {
    return undefined;
  }
}

const literal = (path: string): string => path.replace(/[*?[\]\\]/g, '\\$&');

/**
 * Git would show a tracked file's stand-in as a change, with the real lines in its diff, and commit it. These settings
 * give it a filter by which each stands for what git already has. `gitDir` is as commands see it, and they can read `folder`.
 */
export function keepFromGit(hidden: HiddenFile[], gitDir: string, folder: string): [string, string][] {
  const names = hidden.filter(({ isTracked }) => isTracked).map(({ file, project }) => relative(project.top, file));
  if (names.length === 0) return [];
  const [attributes, config] = [join(folder, 'attributes'), join(folder, 'config')];
  writeFileSync(attributes, names.map((name) => `${JSON.stringify(`/${literal(name)}`)} filter=hidden\n`).join(''));
  writeFileSync(
    config,
    `[core]\nattributesFile = ${JSON.stringify(attributes)}\n[filter "hidden"]\nclean = git cat-file blob :%f\nrequired\nsmudge = cat\n`,
  );
  return [[`includeIf.gitdir:${literal(gitDir)}.path`, config]];
}
