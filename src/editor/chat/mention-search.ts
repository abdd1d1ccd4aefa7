import type { Sources } from '../../instructions/levels';
import { findSkills } from '../../instructions/skills';
import type { Mention } from '../../protocol/chat';
import type { Secrets } from '../../workspace/secrets/secrets';
import type { Workspace } from '../../workspace/workspace';

const MAX_FILES = 8;
const MAX_ISSUES = 4;
const LISTING_LIFE_MS = 5_000;

const lastSlash = (name: string): number => name.lastIndexOf('/', name.length - 2);

/** Suggests what could follow a slash that starts the message. */
export async function skillMatches(sources: Sources, typed: string): Promise<Mention[]> {
  const placeIn = (name: string): number => name.toLowerCase().indexOf(typed.toLowerCase());
  return (await findSkills(sources))
    .filter(({ name, isForUser }) => isForUser && placeIn(name) >= 0)
    .sort((a, b) => placeIn(a.name) - placeIn(b.name) || a.name.localeCompare(b.name))
    .slice(0, MAX_FILES + MAX_ISSUES)
    .map(({ name, description }) => ({ kind: 'skill', text: name, label: `/${name}`, detail: description }));
}

/** Suggests what could follow an @. One listing serves a burst of keystrokes. */
export function createMentionSearch(
  workspace: Workspace,
  secrets: Secrets,
  issues: () => readonly { identifier: string; title: string }[],
): (query: string) => Promise<Mention[]> {
  let listing: { at: number; names: Promise<string[]> } | undefined;

  /** A folder's name ends with a slash. */
  async function listNames(): Promise<string[]> {
    const files = await workspace.list(undefined, new AbortController().signal);
    const named = files.map((file) => ({ file, name: workspace.nameOf(file) }));
    const names = named.filter((it) => !secrets.withholds(it)).map(({ name }) => name);
    const folders = names.flatMap((name) => Array.from(name.matchAll(/\//g), ({ index }) => name.slice(0, index + 1)));
    return [...names, ...new Set(folders)];
  }

  return async (typed) => {
    if (!listing || Date.now() - listing.at > LISTING_LIFE_MS) listing = { at: Date.now(), names: listNames() };
    const query = typed.toLowerCase();
    const rank = (name: string): number => (name.toLowerCase().includes(query, lastSlash(name) + 1) ? 0 : 1);
    const names = (await listing.names)
      .filter((name) => name.toLowerCase().includes(query))
      .sort((a, b) => rank(a) - rank(b) || a.length - b.length);
    const matching = issues().filter(({ identifier, title }) => `${identifier} ${title}`.toLowerCase().includes(query));
    return [
      ...names.slice(0, MAX_FILES).map((name): Mention => {
        const slash = lastSlash(name);
        const kind = name.endsWith('/') ? 'folder' : 'file';
        const text = /\s|[.,;:!?)]$/.test(name) ? `"${name}"` : name;
        return { kind, text, label: name.slice(slash + 1), detail: name.slice(0, Math.max(0, slash)) };
      }),
      ...matching.slice(0, MAX_ISSUES).map(({ identifier, title }): Mention => ({
        kind: 'issue',
        text: identifier,
        label: identifier,
        detail: title,
      })),
    ];
  };
}
