import { basename, dirname, join, relative } from 'node:path';
import { type FileState, sameState } from '../../base/file-state';
import { isWithin } from '../../base/paths';
import type { SecretValue } from '../../base/redaction/redaction';
import { statsOf } from '../../base/storage/signature';
import type { Project } from '../project';
import type { HiddenFile } from '../sandbox/hidden-files';
import type { DraftsInUse } from '../sandbox/project-view';
import type { Sandbox } from '../sandbox/sandbox';
import { createSecretFiles } from '../secret-files';
import type { SessionFolder } from '../session/session-folder';
import type { DraftKind, Rules } from '../session/session-protocol';
import type { DraftChange, FileStates, Laid, Openings } from '../types';
import { copyLayer } from './copy-layer';
import { createDraft } from './draft';
import { type Placement } from './layer';
import { overlayLayer } from './overlay-layer';
import { relocateVirtualEnvironment } from './relocate';

/** The draft of each of a session's projects. */
export interface Drafts extends DraftsInUse {
  collect(): Promise<DraftChange[]>;
  lay(request: { files: FileStates; openings: Openings }, rules: Rules): Promise<Laid>;
  secretValues(rules: Rules): SecretValue[];
}

async function place(project: Project, sandbox: Sandbox, parent: () => string, kind: DraftKind): Promise<Placement> {
  const { top } = project;
  const overlay = kind === 'overlay' ? await sandbox.overlay(top) : undefined;
  if (overlay) return { project, layer: overlayLayer(top, overlay), seenAt: top };
  const path = parent();
  const isDistant = kind === 'distant_copy';
  const layer = copyLayer(top, path, (name) => isDistant && relocateVirtualEnvironment(path, name, top));
  return { project, layer, seenAt: isDistant ? path : top };
}

export async function createDrafts(
  projects: Project[],
  sandbox: Sandbox,
  folder: SessionFolder,
  kind: DraftKind,
): Promise<Drafts> {
  const parts = await Promise.all(
    projects.map(async (project, index) => {
      // Projects that lie side by side can refer to each other.
      const parent = projects.findIndex(({ top }) => dirname(top) === dirname(project.top));
      const name = projects.length > 1 ? basename(project.top) : basename(project.top).replace(/^\.|[^\w.-]/g, '_');
      const copy = (): string => folder.make(`draft${parent || ''}`, name);
      const placement = await place(project, sandbox, copy, kind);
      const written = createSecretFiles(placement.layer.written, project.ignoreRules);
      return {
        ...placement,
        written,
        draft: await createDraft(project, placement.layer, join(folder.path, `mark${index}`)),
      };
    }),
  );
  /** The agent's own files, such as a new fixture, are no secret from it once they have been accepted. */
  const authored = new Map<string, FileState | undefined>();
  let hidden: HiddenFile[] = [];
  let running = 0;
  let mayHaveChanged = false;
  let mayHaveNewSecrets = false;

  return {
    placements: parts,
    hidden: () => hidden,
    readStandIns: () =>
      hidden.flatMap(({ file, project }) => {
        const written = parts.find((it) => it.project === project)?.layer.written ?? '';
        const stats = statsOf(written + file.slice(project.top.length));
        return stats && stats.atimeMs > stats.mtimeMs ? file : [];
      }),
    use() {
      running++;
      mayHaveChanged = mayHaveNewSecrets = true;
      return () => {
        running--;
      };
    },
    async collect() {
      const collecting = parts.map(({ draft }) => draft.collect(mayHaveChanged));
      mayHaveChanged = running > 0;
      return (await Promise.all(collecting)).flat().map((change): DraftChange => {
        // A stand-in that has been moved or copied would pass for the real file.
        const created = 'after' in change && !change.before ? change.after : undefined;
        if (hidden.some(({ file, standIn }) => file === change.file || sameState(standIn, created)))
          return { file: change.file, problem: 'hidden' };
        if ('after' in change && !statsOf(change.file)) authored.set(change.file, change.after);
        return change;
      });
    },
    async lay(request, rules) {
      for (const [file, state] of request.files) if (state && !statsOf(file)) authored.set(file, state);
      hidden = sandbox
        .hiddenFiles(rules, request.openings)
        .filter(({ file, state }) => !state || !sameState(state, authored.get(file)));
      const all = [...request.files, ...hidden.map(({ file, standIn }) => [file, standIn] as const)];
      const laid: Laid = { reset: [], outOfDate: [] };
      for (const { project, draft } of parts) {
        const own = all.filter(([file]) => isWithin(project.top, file));
        const wanted = new Map(own.map(([file, state]) => [relative(project.top, file), state]));
        const { reset, outOfDate } = await draft.lay(wanted, running === 0);
        laid.reset.push(...reset);
        laid.outOfDate.push(...outOfDate);
      }
      return laid;
    },
    secretValues(rules) {
      for (const { project, written } of mayHaveNewSecrets ? parts : []) {
        // Reading a stand-in would make it look as if a command had.
        written.scan(
          rules,
          hidden.map(({ file }) => relative(project.top, file)),
        );
      }
      mayHaveNewSecrets = running > 0;
      return parts.flatMap(({ project, written }) => [...project.secrets.latest().values, ...written.latest().values]);
    },
  };
}
