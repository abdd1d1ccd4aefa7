import type { Entry } from '../../agent/journal/entries';
import { entriesSince, note } from '../../agent/journal/journal';
import { describeFailure } from '../../base/failure';
import { stagedState } from '../../workspace/changes/overlay';
import type { Files } from '../../workspace/tools/files';
import type { ToolScope } from '../../workspace/tools/toolbox';
import type { Job } from '../commands/jobs';
import type { DraftOwner, Runner } from '../commands/runner';
import { namesDependencies } from '../draft/installs';
import { stagedStates } from '../draft/staged-files';
import type { FileStates, Openings, Session } from '../types';
import { stageCommandChanges, type StagedChanges } from './command-changes';

/** A chat's side of its draft: it lays the staged changes over the workspace, and stages what commands change there. */
interface Draft {
  /** Gives the runner what it needs to run this chat's commands. */
  ownerIn(runner: Runner): DraftOwner;
  /** The staged files as they were last laid. */
  laid(): FileStates;
  /** What the model must know of the draft. While it has `gaps`, no check counts as passed. Each notice comes once. */
  takeRemarks(): { gaps: string[]; notices: string[] };
  /** Stages what commands have changed. With `needsReview`, also in a chat that accepts edits. */
  collect(needsReview?: boolean): Promise<StagedChanges>;
  /** Keeps edits and decisions from reaching the draft while the task runs, as a test run should not meet them. */
  undisturbed<T>(task: () => Promise<T>): Promise<T>;
  /** Brings the draft up to date, if a server or a watcher is running on it. */
  catchUp(): Promise<void>;
  observe(entry: Entry): void;
}

export interface DraftScope extends ToolScope {
  /** Undefined where edits are written at once to a checkout of the program's own. */
  draft?: Draft;
}

export function createDraft(files: Files): Draft {
  const { area } = files;
  let runner: Runner | undefined;
  let session: Session | undefined;
  let laid: FileStates = new Map();
  /** Written to the disk since the last time. A watcher hears of them only if they are laid too. */
  const written = new Set<string>();
  let gaps: string[] = [];
  const notices: string[] = [];
  let tasks = 0;
  let queued: Promise<void> | undefined;

  const isWatched = (job: Job): boolean => job.session === session && job.target === 'draft' && !job.outcome();

  async function collect(needsReview = false): Promise<StagedChanges> {
    const staged = await stageCommandChanges(
      needsReview ? { ...files, acceptAs: () => undefined } : files,
      session?.isUsable() ? await session.collect() : [],
    );
    laid = new Map([...laid, ...staged.states]);
    return staged;
  }

  async function lay(target: Session, openings: Openings): Promise<void> {
    const unmoved: string[] = [];
    const staged = await stagedStates(area, undefined, ({ name }) => unmoved.push(name));
    const now = (file: string): Promise<FileStates> =>
      stagedState(area, file).then(
        (state) => new Map([[file, state]]),
        () => new Map(),
      );
    const others = [...area.workspace.unsavedFiles(), ...written].filter((file) => !staged.has(file));
    const all = new Map([...staged, ...(await Promise.all(others.map(now))).flatMap((it) => [...it])]);
    const { reset, outOfDate } = await target.lay(all, openings);
    const nameOf = (file: string): string => area.workspace.nameOf(file);
    gaps = [
      ...unmoved.map((name) => `The draft lacks the staged move of ${name}, which is over 10 MB.`),
      ...outOfDate.map((it) => `The draft’s ${nameOf(it)} is out of date until your background commands are stopped.`),
    ];
    for (const folder of [...staged.keys()].some(namesDependencies) ? reset : [])
      notices.push(`The draft’s ${nameOf(folder)} is the user’s again. Install again if your staged changes need it.`);
    written.clear();
    laid = staged;
  }

  function update(): Promise<void> {
    return area.exclusively(async () => {
      queued = undefined;
      if (!runner) return;
      const { summary } = await collect();
      if (summary) area.journal.append(note(`A background command changed files.\n${summary}`));
      session = runner.sessionOf(owner);
      // Half a draft would test the wrong code, so the next command starts afresh.
      await lay(session, await runner.openings()).catch(async (error: unknown) => {
        await session?.close();
        throw error;
      });
    });
  }

  const isWorking = (): boolean => entriesSince(area.journal.entries, 'end').some(({ type }) => type === 'started');
  const owner: DraftOwner = { id: area.journal.header.id, isWorking, update };

  function catchUp(): Promise<void> {
    if (tasks > 0 || !runner?.background().some(isWatched)) return Promise.resolve();
    return (queued ??= update());
  }

  return {
    ownerIn(given) {
      runner = given;
      // A chat that has been opened again may have left a server running.
      session ??= given.background().findLast((job) => job.owner === owner.id)?.session;
      return owner;
    },
    laid: () => laid,
    takeRemarks: () => ({ gaps, notices: notices.splice(0) }),
    collect: (needsReview) => area.exclusively(() => collect(needsReview)),
    async undisturbed(task) {
      tasks++;
      try {
        return await task();
      } finally {
        tasks--;
      }
    },
    catchUp,
    observe(entry) {
      if (entry.type === 'writing' && session) written.add(entry.undo.file);
      if (!['staged', 'writing', 'undone'].includes(entry.type)) return;
      catchUp().catch((error: unknown) => {
        const label = `The draft could not be brought up to date, so its commands have ended. ${describeFailure(error).message}`;
        area.journal.append(note(label, { label }));
      });
    },
  };
}
