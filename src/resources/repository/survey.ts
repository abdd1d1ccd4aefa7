import type { DescribedIssue } from '../../linear/issue';
import { withLf } from '../../workspace/changes/lines';
import type { Secrets } from '../../workspace/secrets/secrets';
import type { Workspace } from '../../workspace/workspace';
import { type Dependency } from './dependency';
import { languagesOf } from './languages';
import { isLockfile, readLockfile } from './lockfiles';
import { baseName, type ListedFile, relatedFiles } from './related-files';

const MAX_ISSUE_LENGTH = 20_000;
const MAX_LOCKFILES = 12;
const MAX_MANIFESTS = 200;
const MAX_DEPENDENCIES = 12;
const NOT_OURS = /(^|\/)(node_modules|vendor|third_party|testdata|_*fixtures_*)\//;
const IMPORT_LINE = /^\s*(?:import|from|use|extern crate|\w* ?"[\w./-]+"\s*$).*|\b(?:from |require\(|import\()['"].*/gm;

/** What a repository says about one issue. */
export interface Survey {
  languages: string[];
  /** The dependencies that the issue names or that its related files import. */
  relevant: Dependency[];
  /** A few more that the project runs on, since an issue rarely names its framework. */
  others: Dependency[];
  files: string[];
  /** The lockfiles that are damaged or too large. */
  unreadable: string[];
}

export async function surveyRepository(
  { workspace, secrets }: { workspace: Workspace; secrets: Secrets },
  { title, description, labels }: DescribedIssue,
  signal: AbortSignal,
): Promise<Survey> {
  const files = (await workspace.list(undefined, signal))
    .map((file) => ({ file, name: workspace.nameOf(file) }))
    .filter((listed) => !NOT_OURS.test(listed.name) && !secrets.withholds(listed));
  const text = [title, ...labels.map(({ name }) => name), description].join('\n').slice(0, MAX_ISSUE_LENGTH);
  const read = async ({ file }: ListedFile): Promise<string> => withLf((await workspace.read(file))?.text ?? '');

  const related = await relatedFiles(workspace, files, { title, text }, signal);
  const sources = await Promise.all(related.map((file) => read(file).catch(() => '')));
  const imports = sources.flatMap((source) => source.slice(0, MAX_ISSUE_LENGTH).match(IMPORT_LINE) ?? []).join('\n');
  const { locked, unreadable } = await lockedVersions(files, related, read, signal);

  const relevant = [...new Set([...locked.filter(mentionedIn(text)), ...locked.filter(mentionedIn(imports))])];
  const main = locked.filter((dependency) => dependency.role === 'runtime' && !relevant.includes(dependency));
  const others = [...new Set([...main.filter(({ name }) => FRAMEWORKS.test(name)), ...main])];
  return {
    languages: languagesOf(files.map(({ name }) => name)),
    relevant: relevant.slice(0, MAX_DEPENDENCIES),
    others: others.slice(0, Math.max(0, MAX_DEPENDENCIES - relevant.length)),
    files: related.map(({ name }) => name),
    unreadable,
  };
}

// These shape the answer to almost any issue, so they come first when not all dependencies fit.
const FRAMEWORKS =
  /^(Go|react|react-native|next|vue|nuxt|svelte|astro|electron|express|fastify|koa|hono|@(angular|nestjs)\/core|django|flask|fastapi|torch|tokio|axum|actix-web|tauri)$|\/(gin|echo|chi|fiber)(\/v\d+)?$/;

/** The lockfiles above the related files come first, then the others from the top down. */
async function lockedVersions(
  files: ListedFile[],
  related: ListedFile[],
  read: (file: ListedFile) => Promise<string>,
  signal: AbortSignal,
): Promise<{ locked: Dependency[]; unreadable: string[] }> {
  const folderOf = ({ name }: ListedFile): string => name.slice(0, name.lastIndexOf('/') + 1);
  const rank = (lockfile: ListedFile): number =>
    lockfile.name.split('/').length * (related.some(({ name }) => name.startsWith(folderOf(lockfile))) ? -1 : 1);
  const lockfiles = files.filter(({ name }) => isLockfile(baseName(name))).sort((a, b) => rank(a) - rank(b));

  const all: Dependency[] = [];
  const unreadable: string[] = [];
  for (const lockfile of lockfiles.slice(0, MAX_LOCKFILES)) {
    signal.throwIfAborted();
    const name = baseName(lockfile.name);
    function manifests(wanted: string): Promise<string[]> {
      const found = files.filter((it) => it.name.startsWith(folderOf(lockfile)) && baseName(it.name) === wanted);
      return Promise.all(found.slice(0, MAX_MANIFESTS).map((file) => read(file).catch(() => '')));
    }
    try {
      all.push(...(await readLockfile({ name, text: await read(lockfile), manifests })));
    } catch {
      unreadable.push(lockfile.name);
    }
  }

  // A link or a git address is no version, and can hold a token.
  const versioned = all.filter(({ name, version }) => /^v?\d[\w.!+*-]{0,60}$/.test(version) && name.length < 200);
  const asked = new Set(versioned.flatMap(({ name, role }) => (role === 'indirect' ? [] : [name])));
  const locked = new Map<string, Dependency>();
  for (const dependency of versioned.filter(({ name, role }) => role !== 'indirect' || !asked.has(name))) {
    const key = `${dependency.name} ${dependency.version}`;
    if (!locked.has(key)) locked.set(key, dependency);
  }
  return { locked: [...locked.values()], unreadable };
}

/** Whether the text names a dependency: "React Router" names react-router, and "Prisma" names @prisma/client. */
function mentionedIn(text: string): (dependency: Dependency) => boolean {
  const spaced = (words: string): string =>
    ` ${words
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, ' ')
      .trim()} `;
  const words = spaced(text);
  const written = new Set(text.toLowerCase().match(/`[^`\s]+`|[\w@][\w./-]*\w/g));
  return ({ name, role }) => {
    if (name === 'Go' || name.startsWith('@types/')) return false;
    // Many indirect dependencies are named like ordinary words, so one counts only when it is written as a package.
    if (role === 'indirect') return written.has(`\`${name}\``) || (/[-_/]/.test(name) && written.has(name));
    const short = /^@([^/]+)/.exec(name)?.[1] ?? name.replace(/\/v\d+$/, '').replace(/.*\//, '');
    return words.includes(spaced(name)) || words.includes(spaced(short));
  };
}
