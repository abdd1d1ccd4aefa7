import { describeFailure, Failure } from '../../base/failure';
import { matchAnywhere } from '../../base/globs';
import { isFixture } from '../../workspace/secrets/names';
import { remark, type Task } from '../context';
import { latestBase, worktreeName } from '../scheduling/branches';
import { type Site, siteOf } from './checks';
import { commitMessage } from './commits';

const isInstalled = matchAnywhere(['{node_modules,.venv,__pycache__}/**']);

/** An issue's own worktree, and the means to work in it. */
export interface Desk extends Site {
  /** The spec files that are there to read. */
  specs: { name: string; text: string }[];
  isNew: boolean;
  /** Commits what is there as the work's `commit`. */
  commit(how: { isHandedIn: boolean; evenIfEmpty?: boolean }): Promise<string>;
  /** Brings the commit in, conflict markers and all, and gives the files that have some. */
  bringIn(commit: string, name: string): Promise<string[]>;
}

export async function openDesk(task: Task): Promise<Desk> {
  const { run, work } = task;
  const base = work.base ?? (await latestBase(run, work.mergesInto));
  await task.save({ base });
  const worktree = await run.git.worktree(worktreeName(work.branch), base, work.branch);
  const site = await siteOf(run, run.host.openBench(worktree));
  const specs = await lendSpecs(task, site);

  const leaveOut = (name: string): boolean =>
    isInstalled(name) ||
    (site.secrets.withholds({ file: '', name }) && !isFixture(name)) ||
    specs.some((spec) => spec.name === name);
  async function commit(message: string, evenIfEmpty = false): Promise<string> {
    const id = await worktree.commit(site.secrets.redact(message), { evenIfEmpty, leaveOut });
    await task.save({ commit: id });
    return id;
  }

  return {
    ...site,
    specs,
    isNew: worktree.isNew,
    commit: ({ isHandedIn, evenIfEmpty }) => commit(commitMessage(work, isHandedIn), evenIfEmpty),
    async bringIn(other, name) {
      if (work.commit && (await run.git.holds(work.commit, other))) return [];
      const conflicts = await worktree.merge(other);
      await task.save({ conflicts: [...new Set([...work.conflicts, ...conflicts])] });
      await commit(`Merge ${name} into ${work.branch}\n`);
      return conflicts;
    },
  };
}

/** A spec that was never committed is copied in from the user's folder, and stays out of the commits. */
async function lendSpecs({ run, work }: Task, { workspace }: Site): Promise<Desk['specs']> {
  const users = run.host;
  const specs: Desk['specs'] = [];
  for (const name of work.mergesInto ? (run.project?.specs ?? []) : []) {
    try {
      const [theirs, ours] = await Promise.all([users.workspace.resolve(name), workspace.resolve(name)]);
      if (users.secrets.withholds(theirs)) continue;
      const own = await workspace.read(ours.file);
      const text = (own ?? (await users.workspace.read(theirs.file)))?.text;
      if (text === undefined) continue;
      if (!own) await workspace.write(ours.file, undefined, text);
      specs.push({ name, text });
    } catch (error) {
      await remark(run, `The spec ${name} cannot be given to the agent. ${describeFailure(error).message}`);
    }
  }
  return specs;
}

/** With `push`, puts the work where a run on another machine can go on with it. */
export async function publish({ run, work }: Task): Promise<void> {
  if (!run.push || !work.commit || work.commit === work.base) return;
  if (await run.git.push(work.commit, work.branch)) return;
  throw new Failure('conflict', `${work.branch} has other commits on the remote, so it was not pushed.`);
}
