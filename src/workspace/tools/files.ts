import { Failure } from '../../base/failure';
import { listStaged } from '../changes/overlay';
import type { StagingArea } from '../changes/staging-area';
import type { Secrets } from '../secrets/secrets';
import type { Place } from '../workspace';

/** What the file tools of one conversation share. */
export interface Files {
  area: StagingArea;
  secrets: Secrets;
  /** The text that the model last saw of each file, so that it cannot overwrite work that it has not seen. */
  seen: Map<string, string>;
  /** The turn to write an edit under at once, or undefined to leave it for review. */
  acceptAs(names: string[]): number | undefined;
  /** While this holds, nothing is staged or written. */
  isPlanning?(): boolean;
}

export const withheld = (name: string): Failure =>
  new Failure('refused', `${name} may hold secrets, so it is withheld. Ask the user if something in it must change.`);

/** A file that is not on the disk holds none of the user's secrets, so the agent can make a fixture by any name. */
export const isWithheld = ({ secrets }: Pick<Files, 'secrets'>, place: Place): boolean =>
  place.kind !== 'missing' && secrets.withholds(place);

/** For a place that should be a file and must not be a secret one. */
export function requireFile(files: Files, place: Place): Place {
  if (isWithheld(files, place)) throw withheld(place.givenName);
  if (place.kind === 'folder') throw new Failure('refused', `${place.name || '.'} is a folder. Use list_files on it.`);
  return place;
}

/** Undefined for the whole workspace. */
export async function resolveScope(
  { area }: Pick<Files, 'area'>,
  path: string | undefined,
): Promise<Place | undefined> {
  const isEverything = path === undefined || /^\.?\/?$/.test(path);
  return isEverything && area.workspace.rootNames().length > 0 ? undefined : area.workspace.resolve(path ?? '');
}

export async function notFound({ area }: Files, { name }: Place, signal: AbortSignal): Promise<Failure> {
  const stemOf = (path: string): string =>
    path
      .slice(path.lastIndexOf('/') + 1)
      .replace(/(?<=.)\.\w+$/, '')
      .normalize()
      .toLowerCase();
  const { files } = await listStaged(area, undefined, signal);
  const similar = files.map((file) => area.workspace.nameOf(file)).filter((other) => stemOf(other) === stemOf(name));
  const hint = similar.length > 0 ? `Did you mean ${similar.slice(0, 5).join(' or ')}?` : 'Find it with list_files.';
  return new Failure('not_found', `${name} does not exist. ${hint}`);
}

/** Output has one name a line, so a name that could break the line is quoted. */
export function printable(name: string): string {
  return /\p{Cc}|^\s|\s$/u.test(name) ? JSON.stringify(name) : name;
}
