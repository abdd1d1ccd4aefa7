import { randomUUID } from 'node:crypto';
import { type MergeMethod, Pull } from './pull';
import type { Repository } from './repository';

/** What a token stands for. One that cannot write is read-only, whatever its user may do. */
export type Grant = { login: string; canWrite: boolean };
export type Answer = { status: number; body?: unknown; headers?: Record<string, string> };
export type Context = {
  grant: Grant;
  repository: Repository;
  repositories: Repository[];
  url: URL;
  logAddress(log: string): string;
};

const ok = (body: unknown, status = 200): Answer => ({ status, body });
export const refusal = (status: number, message: string, more = {}): Answer => ({
  status,
  body: { message, documentation_url: 'https://docs.github.com/rest', ...more },
});
export const notFound = refusal(404, 'Not Found');
export const notAllowed = refusal(403, 'Resource not accessible by personal access token');
const invalid = (error: object) =>
  refusal(422, 'Validation Failed', { errors: [{ resource: 'PullRequest', ...error }] });
const custom = (message: string) => invalid({ code: 'custom', message });
const tooLong = (body?: string | null) => (body?.length ?? 0) > 65_536 && custom('body is too long');

const user = (login: string) => ({ login, type: login.endsWith('[bot]') ? 'Bot' : 'User' });
const repositoryJson = (it: Repository) => ({
  id: it.id,
  name: it.name.split('/')[1],
  full_name: it.name,
  owner: user(it.owner),
  private: it.isPrivate,
  fork: it.parent !== undefined,
  html_url: it.url,
  default_branch: it.defaultBranch,
});
const side = (repository: Repository, ref: string, sha?: string) => ({
  label: `${repository.owner}:${ref}`,
  ref,
  sha,
  user: user(repository.owner),
  repo: repositoryJson(repository),
});
const pullRow = (pull: Pull) => ({
  head: side(pull.head.repository, pull.head.branch, pull.commit),
  base: side(pull.repository, pull.base, pull.repository.bare.tip(pull.base)),
  node_id: pull.id,
  number: pull.number,
  html_url: pull.url,
  title: pull.title,
  body: pull.body,
  user: user(pull.author),
  state: pull.state === 'open' ? 'open' : 'closed',
  draft: pull.draft,
  created_at: pull.createdAt,
  updated_at: pull.updatedAt,
  closed_at: pull.endedAt,
  merged_at: pull.state === 'merged' ? pull.endedAt : null,
  merge_commit_sha: pull.mergeCommit,
});
const pullJson = (pull: Pull, state = 'unknown') => ({
  ...pullRow(pull),
  merged: pull.state === 'merged',
  mergeable: state === 'unknown' ? null : state !== 'dirty',
  mergeable_state: state,
});

function paged<T>(rows: T[], { page, per_page }, url: URL, wrap = (shown: T[]): unknown => shown): Answer {
  const size = Math.min(per_page, 100);
  const next = new URL(url);
  next.searchParams.set('page', String(page + 1));
  const headers = rows.length > page * size ? { link: `<${next}>; rel="next"` } : undefined;
  return { ...ok(wrap(rows.slice((page - 1) * size, page * size))), headers };
}

type Handler = (values, context: Context) => Answer;
const onPull =
  (handle: (pull: Pull, values, context: Context) => Answer): Handler =>
  (values, context) => {
    const pull = context.repository.pulls[(values.pull_number ?? values.issue_number) - 1];
    return pull ? handle(pull, values, context) : notFound;
  };

type MergeRequest = { uuid: string; sha: string; method: MergeMethod; by: string; result?: object };
const mergeRequests = new WeakMap<Pull, MergeRequest[]>();
const result = (status: string, message: string, more = {}) => ({ status, details: { message, ...more } });
const pending = ({ uuid, sha, method }: MergeRequest) =>
  result('pending', 'Merge request is in progress.', {
    ...{ uuid, merge_method: method, merge_action: 'default', expected_head_sha: sha },
  });
const headMoved = 'Head branch was modified. Review and try the merge again.';

function finishMerge(pull: Pull, { sha, method, by }: MergeRequest) {
  const obstacle = sha === pull.commit ? pull.obstacle(method) : headMoved;
  if (obstacle) return result('failed', obstacle);
  if (pull.repository.rules.queue) {
    pull.edit({ isQueued: true });
    return result('enqueued', 'Pull request was added to the merge queue.');
  }
  pull.merge(method, by);
  return result('merged', 'Pull request was merged.', { sha: pull.mergeCommit });
}

/** By the published operation's id. Each gets the request's parameters and body as one object. */
export const handlers: Record<string, Handler> = {
  'repos/get'(_, { repository, grant }) {
    const permissions = { push: repository.canWrite(grant.login), pull: true };
    return ok({ ...repositoryJson(repository), permissions });
  },

  'repos/get-collaborator-permission-level'({ username }, { repository }) {
    const role = repository.roleOf(username);
    if (!role || username.endsWith('[bot]')) return notFound;
    return ok({
      permission: { maintain: 'write', triage: 'read' }[role] ?? role,
      role_name: role,
      user: user(username),
    });
  },

  'pulls/list'(values, { repository, url }) {
    const { state, head = '', base } = values;
    const rows = repository.pulls.map(pullRow).filter(
      (row) =>
        [row.state, 'all'].includes(state) &&
        [row.base.ref, undefined].includes(base) &&
        // A head with no owner filters nothing.
        (!head.includes(':') || row.head.label === head),
    );
    return paged(rows.reverse(), values, url);
  },

  'pulls/create'({ title, body = null, head, head_repo, base, draft = false }, { repository, repositories, grant }) {
    const [owner, branch] = head.includes(':') ? head.split(':') : [repository.owner, head];
    const source = [repository, ...repositories.filter(({ parent }) => parent === repository)].find((it) =>
      head_repo ? it.name === head_repo : it.owner === owner,
    );
    const [tip, baseTip] = [source?.bare.tip(branch), repository.bare.tip(base)];
    if (!title) return invalid({ code: 'missing_field', field: 'title' });
    if (!source || !tip || !baseTip) return invalid({ code: 'invalid', field: baseTip ? 'head' : 'base' });
    if (!source.canWrite(grant.login)) return custom('must be a collaborator');
    const isTwin = (it: Pull) => it.head.repository === source && it.head.branch === branch && it.base === base;
    if (repository.pulls.some((it) => it.state === 'open' && isTwin(it))) {
      return custom(`A pull request already exists for ${owner}:${branch}.`);
    }
    const pull = Object.assign(new Pull(repository, { repository: source, branch }, base, grant.login), {
      title,
      body,
      draft,
    });
    if (repository.bare.contains(baseTip, pull.commit)) return custom(`No commits between ${base} and ${branch}`);
    return tooLong(body) || (repository.pulls.push(pull), ok(pullJson(pull), 201));
  },

  'pulls/get': onPull((pull) => ok(pullJson(pull, pull.askMergeState()))),

  'pulls/update': onPull((pull, { title = pull.title, body = pull.body, base = pull.base, state }, context) => {
    const { repository, grant } = context;
    if (pull.author !== grant.login && !repository.canWrite(grant.login)) return notAllowed;
    if (!repository.bare.tip(base)) return invalid({ code: 'invalid', field: 'base' });
    if (tooLong(body)) return tooLong(body) as Answer;
    pull.edit({ title, body, base });
    if (state && pull.state !== 'merged') pull[state === 'open' ? 'reopen' : 'close']();
    return ok(pullJson(pull));
  }),

  'pulls/list-reviews': onPull((pull, values, { url }) => {
    const rows = pull.reviews.map(({ id, number, author, body, state, commit, url }) => ({
      ...{ id: number, node_id: id, user: user(author), body, state, commit_id: commit, html_url: url },
    }));
    return paged(rows, values, url);
  }),

  'issues/create-comment': onPull((pull, { body }, { grant }) => {
    if (tooLong(body)) return tooLong(body) as Answer;
    const { id, number, url } = pull.comment(grant.login, body);
    return ok({ id: number, node_id: id, html_url: url, body, user: user(grant.login) }, 201);
  }),

  'pulls/merge': onPull((pull, { sha = pull.commit, merge_method = 'merge' }, { repository, grant }) => {
    if (!repository.canWrite(grant.login)) return notAllowed;
    if (sha !== pull.commit) return refusal(409, headMoved);
    const obstacle = repository.rules.queue
      ? 'Changes must be made through the merge queue'
      : pull.obstacle(merge_method);
    if (obstacle) return refusal(405, obstacle);
    pull.merge(merge_method, grant.login);
    return ok({ sha: pull.mergeCommit, merged: true, message: 'Pull Request successfully merged' });
  }),

  'pulls/merge-async': onPull((pull, { sha = pull.commit, merge_method = 'merge' }, { repository, grant }) => {
    if (!repository.canWrite(grant.login)) return notAllowed;
    if (pull.state === 'merged') return ok(result('merged', 'Already merged.', { sha: pull.mergeCommit }));
    if (pull.isQueued) return ok(result('enqueued', 'Already in the merge queue.'));
    if (pull.state === 'closed' || pull.draft) return ok(result('failed', 'Pull request is closed or a draft.'), 400);
    const earlier = mergeRequests.get(pull) ?? [];
    const unfinished = earlier.find((it) => !it.result);
    if (unfinished) return ok(pending(unfinished), 409);
    const request = { uuid: randomUUID(), sha, method: merge_method, by: grant.login };
    mergeRequests.set(pull, [...earlier, request]);
    return ok(pending(request), 202);
  }),

  // The work is done at the first poll, so that a test can act between the two.
  'pulls/get-merge-async-result': onPull((pull, { uuid }) => {
    const request = mergeRequests.get(pull)?.find((it) => it.uuid === uuid);
    return request ? ok((request.result ??= finishMerge(pull, request))) : notFound;
  }),

  'checks/list-for-ref'(values, { repository, url }) {
    const rows = repository.checkRuns
      .filter(({ commit }) => commit === values.ref)
      .map(({ id, commit, name, conclusion, app }) => ({
        ...{ id, head_sha: commit, name, conclusion, status: conclusion ? 'completed' : 'in_progress' },
        html_url: `${repository.url}/runs/${id}`,
        app: { slug: app, owner: user('github') },
      }));
    return paged(rows, values, url, (check_runs) => ({ total_count: rows.length, check_runs }));
  },

  'repos/get-combined-status-for-ref'(values, { repository, url }) {
    const rows = repository.statuses
      .filter(({ commit }) => commit === values.ref)
      .map(({ context, state, description }) => ({ context, state, description }));
    const has = (...states: string[]) => rows.some((row) => states.includes(row.state));
    // With no status at all, GitHub says pending.
    const state = has('failure', 'error') ? 'failure' : has('pending') || rows.length === 0 ? 'pending' : 'success';
    const rest = { state, sha: values.ref, total_count: rows.length, repository: repositoryJson(repository) };
    return paged(rows, values, url, (statuses) => ({ ...rest, statuses }));
  },

  'actions/download-job-logs-for-workflow-run'({ job_id }, { repository, logAddress }) {
    const { log } = repository.checkRuns.find(({ id, app }) => id === job_id && app === 'github-actions') ?? {};
    return log === undefined ? notFound : { status: 302, headers: { location: logAddress(log) } };
  },
};
