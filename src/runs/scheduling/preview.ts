import type { Base } from '../../git/bases';
import type { Standing } from '../../linear/issue';
import { type Backlog, listBacklog, openBacklog } from '../backlog';
import { askingOnce } from '../context';
import { isUnfinished } from '../history';
import type { BacklogHost } from '../host';
import type { RunOptions } from '../records';
import { BRANCH_PREFIX, findBase } from './branches';
import { lookAt, newSearch } from './pick';
import { ownObstacle, waitsFor } from './readiness';

/** What a run would do now. */
export interface Preview extends Pick<Backlog, 'project' | 'scope'> {
  /** Undefined if the folder is in no repository. */
  base: Base | undefined;
  /** In the order in which they would be taken. */
  ready: Standing[];
  /** Of a planned project: those that the run would take once their blockers are Done. */
  blocked: { issue: Standing; obstacle: string }[];
}

type Options = Pick<RunOptions, 'push' | 'scope' | 'base' | 'maxIterations'>;

/** It changes nothing and needs no model. It stops reading once `maxIterations` issues are ready. */
export async function previewRun(host: BacklogHost, options: Options, signal: AbortSignal): Promise<Preview> {
  const { maxIterations = Infinity } = options;
  const [backlog, git] = await Promise.all([openBacklog(host, options, askingOnce(host, signal)), host.git()]);
  const [base, { open }] = await Promise.all([git && findBase(git, options.base, signal), listBacklog(backlog)]);
  if (options.push) await git?.fetch(BRANCH_PREFIX);
  const around = { ...backlog, clone: git && base?.commit ? { git, base, push: false } : undefined };
  const attempts = await host.runs.attempts.list();

  const ready = new Map<string, Standing>();
  for (const { id, issue, kind } of attempts.filter(isUnfinished).reverse()) {
    if (kind === 'set_up' || (await host.runs.isLocked(id))) continue;
    const found = (await backlog.linear((tracker) => tracker.standings([issue.id], signal))).get(issue.id);
    if (found) ready.set(issue.id, found);
  }
  const blocked: Preview['blocked'] = [];
  const others = open.filter(({ id }) => !ready.has(id));
  for await (const { issue, obstacle } of lookAt(others, around, newSearch(attempts))) {
    if (!obstacle) ready.set(issue.id, issue);
    else if (backlog.project && waitsFor(issue.blockedBy) && !ownObstacle(issue, around, false))
      blocked.push({ issue, obstacle });
    if (ready.size >= maxIterations) break;
  }
  const { project, scope } = backlog;
  return { project, scope, base, blocked, ready: [...ready.values()].slice(0, maxIterations) };
}
