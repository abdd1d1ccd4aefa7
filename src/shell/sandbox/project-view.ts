import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { isWithin } from '../../base/paths';
import { shortKey } from '../../base/storage/files';
import type { Placement } from '../draft/layer';
import { entriesIn } from '../draft/tree';
import type { Env } from '../environment';
import type { Project } from '../project';
import type { SessionFolder } from '../session/session-folder';
import type { SessionSetup } from '../session/session-protocol';
import { type Confiner, type Mount, readOnly, writable } from './confiner';
import { gitCopies, type GitView, realGit } from './git-view';
import { type HiddenFile, isMasked } from './hidden-files';
import { lend } from './lending';
import { existing } from './paths';

/** Settings from which an editor or another agent starts programs. */
const EDITOR_SETTINGS = ['.vscode', '.idea', '.zed', '.cursor', '.claude', '.mcp.json'];

/** One project as a command sees it. */
export interface ProjectView {
  project: Project;
  seenAt: string;
  mounts: Mount[];
  hidden: string[];
  git: GitView | undefined;
}

/** The drafts that a command runs on. */
export interface DraftsInUse {
  placements: Placement[];
  /** The secret files that they hold stand-ins for. */
  hidden(): HiddenFile[];
  /** The stand-ins that some command has read. */
  readStandIns(): string[];
  /** Call the result when the command has ended. */
  use(): () => void;
}

interface ProjectViews {
  ofDraft(placement: Placement): ProjectView;
  ofRealFiles(project: Project, hidden: HiddenFile[], changesGit: boolean): ProjectView;
}

export async function openProjectViews(
  { roots, checkout }: SessionSetup,
  confiner: Confiner,
  session: SessionFolder,
  env: Env,
): Promise<ProjectViews> {
  const copyOf = gitCopies(session);
  // Virtual environments and editable installs hold the path of the user's checkout, so a run's takes its place.
  const place = confiner.canMount ? checkout?.standsFor : undefined;
  const [root = ''] = roots;
  const environments = await Promise.all(
    (place ? virtualEnvironments(place, root, env) : []).map(async (path) => {
      const overlay = await confiner.overlay(path);
      return overlay ? writable(overlay.source, path) : readOnly(path);
    }),
  );
  const lent = [
    ...environments,
    ...(checkout?.lent ? await lend(checkout.lent, root, place ? { confiner, seenAt: place } : undefined) : []),
    ...(checkout?.reports ? [writable(checkout.reports)] : []),
  ];

  function standInMount({ file, standIn }: HiddenFile, target: string): Mount {
    const source = join(session.make('stand-ins'), shortKey(file));
    writeFileSync(source, standIn.bytes, { mode: standIn.mode | 0o600 });
    return readOnly(source, target);
  }

  return {
    ofDraft({ project, layer, seenAt }) {
      const copyAt = seenAt === project.top ? undefined : layer.path;
      const git = project.repository && copyOf(project.repository, { seenAt, copyAt });
      return { project, seenAt, mounts: [writable(layer.source, seenAt), ...(git?.mounts ?? [])], hidden: [], git };
    },
    ofRealFiles(project, hidden, changesGit) {
      const { top, repository } = project;
      const seenAt = place ?? top;
      const seen = (path: string): string => seenAt + path.slice(top.length);
      const own = roots.filter((root) => isWithin(top, root));
      const settings = existing(own.flatMap((root) => EDITOR_SETTINGS.map((name) => join(root, name))));
      const git =
        repository &&
        (changesGit || !confiner.canMount ? realGit(repository, changesGit) : copyOf(repository, { seenAt }));
      // Any other is covered with a device, which git refuses to commit.
      const replaced = hidden.filter((it) => confiner.canMount && (it.isTracked || isMasked(it.file)));
      const mounts = [
        ...(own.includes(top) ? [] : [readOnly(top, seenAt)]),
        ...own.map((root) => writable(root, seen(root))),
        ...settings.filter((path) => isWithin(top, path)).map((path) => readOnly(path, seen(path))),
        ...replaced.map((it) => standInMount(it, seen(it.file))),
        ...lent,
        ...(git?.mounts ?? []),
      ];
      return {
        project,
        seenAt,
        mounts,
        hidden: hidden.filter((it) => !replaced.includes(it)).map(({ file }) => seen(file)),
        git,
      };
    },
  };
}

/** Those in the user's checkout are tools that their shell has, and no part of a commit. */
function virtualEnvironments(users: string, checkout: string, env: Env): string[] {
  const active = (env.PATH ?? '').split(delimiter).map((folder) => dirname(folder));
  return existing([...entriesIn(users).map(({ name }) => join(users, name)), ...active]).filter(
    (path) =>
      isWithin(users, path) &&
      existsSync(join(path, 'pyvenv.cfg')) &&
      entriesIn(checkout + path.slice(users.length)).length === 0,
  );
}
