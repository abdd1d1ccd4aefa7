import type { Fetch } from '../base/connections/endpoint';
import { describeFailure, Failure, type FailureInfo } from '../base/failure';
import { commitOf, gitIn } from '../base/git';
import type { Store } from '../base/storage/store';
import { createQueue } from '../base/waiting';
import type { AskLinear, Tracker } from '../linear/tracker';
import type { Env } from '../shell/environment';
import { freshRedactor, type Secrets } from '../workspace/secrets/secrets';
import type { GitHubAccess, Server, Token } from './access';
import type { Client, Connection } from './client/client';
import { mayPushTo, readPull, readRepository, readTemplate, setDraft } from './client/pulls';
import { type Feedback, readFeedback, readRemarks, type Remarks } from './following/feedback';
import { type MergeChoice, type MergeOutcome, mergePull } from './following/merge';
import { commentOnce, replyOnce, type ThreadName } from './following/replies';
import { createStatusReader } from './following/status';
import { findForge, type Forge, type GitHubForge } from './forge';
import { openPullRequest, type Outcome, planOpening, type Preview, type Proposal, type Target } from './opening/open';
import { pushElsewhere } from './opening/other-forges';
import { fetchBranch, pushBranch, type Route, trackIfNew } from './opening/transfer';
import { type PullRequest, type Records, recordsIn } from './records';
import { tellLinear } from './tell-linear';

interface Seen {
  pullRequest: PullRequest;
  /** Why Linear could not be told. The next `refresh` tries again. */
  linearFailure?: FailureInfo;
}

/** `pushed` is for another forge, where the user opens the request at `url`. */
export type Opened = (Seen & { outcome: Outcome }) | { outcome: 'pushed'; remote: string; url: string | undefined };

/** The pull requests of one git repository. Every method is safe to call again after a failure or a crash. */
export interface PullRequests {
  /** Where they go. It sends nothing. */
  forge(): Promise<Forge>;
  /** Tries the token by reading, over both of GitHub's APIs. */
  tryAccess(forge: GitHubForge, signal?: AbortSignal): Promise<{ source: string; mayPush: boolean }>;
  /** Those that Throughline has opened, newest first, as last seen. It sends nothing. */
  list(): Promise<PullRequest[]>;
  /** What `open` would send. It changes nothing. Undefined on another forge. */
  preview(proposal: Proposal, signal?: AbortSignal): Promise<Preview | undefined>;
  /** Pushes, opens or updates the branch's one pull request, and tells Linear. */
  open(proposal: Proposal, signal?: AbortSignal): Promise<Opened>;
  /** Reads and stores the status, and tells Linear what is new. Cheap enough to poll, unless it must be `fresh`. */
  refresh(number: number, options?: { fresh?: boolean; signal?: AbortSignal }): Promise<Seen>;
  /** Makes a draft ready for review. */
  markReady(number: number, signal?: AbortSignal): Promise<Seen>;
  feedback(number: number, signal?: AbortSignal): Promise<Feedback>;
  /** The same without the checks, whose logs are slow to fetch. */
  remarks(number: number, signal?: AbortSignal): Promise<Remarks>;
  /** Replies once to a thread as it was read, and gives the reply's address. */
  reply(number: number, thread: ThreadName, text: string, signal?: AbortSignal): Promise<string>;
  /** Comments once on a topic, and gives the comment's address. A review's id as the topic answers that review. */
  comment(number: number, topic: string, text: string, signal?: AbortSignal): Promise<string>;
  merge(number: number, choice: MergeChoice, signal?: AbortSignal): Promise<Seen & { outcome: MergeOutcome }>;
  /** Fetches a branch from where pull requests go or from where we push, and gives its commit. */
  fetch(from: 'base' | 'head', branch: string, signal?: AbortSignal): Promise<string>;
}

interface PullRequestOptions {
  /** A folder of the user's checkout. */
  folder: string;
  access: GitHubAccess;
  /** For git. It must hold no key. */
  env: () => Env;
  fetch: Fetch;
  store: Store;
  secrets: Secrets;
  tracker: () => Promise<Tracker>;
}

export function createPullRequests(options: PullRequestOptions): PullRequests {
  const { folder, access, env, store, secrets } = options;
  const redact = freshRedactor(secrets);
  const readStatus = createStatusReader();
  const inTurn = createQueue();
  const forge = (): Promise<Forge> => findForge(gitIn(folder, { env: env() }), access);
  const recordsOf = ({ server, base }: GitHubForge): Records => recordsIn(store, server.site, base.repository);
  let connected: { key: string; connection: Connection } | undefined;

  /** The token is asked for at every use, so a new one applies at once. */
  async function signIn(server: Server): Promise<{ token: Token; connection: Connection }> {
    const [token, { connect }] = await Promise.all([access.token(server), import('./client/client')]);
    const key = `${server.api} ${token.value}`;
    if (connected?.key !== key) connected = { key, connection: connect(server.api, token, options.fetch) };
    return { token, connection: connected.connection };
  }

  async function reach(signal?: AbortSignal): Promise<{ client: Client; records: Records }> {
    const found = await forge();
    if (found.kind !== 'github') throw new Failure('refused', `The remote ${found.remote.name} is not on GitHub.`);
    return {
      client: (await signIn(found.server)).connection(found.base.repository, signal),
      records: recordsOf(found),
    };
  }

  async function targetOf(found: GitHubForge, signal?: AbortSignal): Promise<Target> {
    const { connection } = await signIn(found.server);
    const { name: headRepository } = await readRepository(connection(found.head.repository, signal));
    return { client: connection(found.base.repository, signal), records: recordsOf(found), headRepository, redact };
  }

  async function routeTo(found: Forge, side: 'base' | 'head', signal?: AbortSignal): Promise<Route> {
    const { remote } = found.kind === 'github' ? found[side] : found;
    const route = { git: gitIn(folder, { env: env() }), env: env(), remote: remote.name, signal };
    const address = side === 'head' ? remote.pushesTo : remote.fetchesFrom;
    if (found.kind !== 'github' || !address?.isHttp || address.site !== found.server.site) return route;
    const { token, connection } = await signIn(found.server);
    // Git may follow no redirect with the token, so a repository that has been renamed is reached by its new name.
    const { path } = address;
    const name = path === found[side].repository ? (await readRepository(connection(path, signal))).name : path;
    return { ...route, login: { url: `${address.site}/${name}.git`, token } };
  }

  async function withLinear(records: Records, pull: PullRequest, signal?: AbortSignal): Promise<Seen> {
    const linear: AskLinear = async (ask) => ask(await options.tracker(), signal ?? new AbortController().signal);
    try {
      return { pullRequest: await tellLinear(linear, records, pull) };
    } catch (error) {
      signal?.throwIfAborted();
      return { pullRequest: await records.get(pull.number), linearFailure: describeFailure(error) };
    }
  }

  async function open(proposal: Proposal, signal?: AbortSignal): Promise<Opened> {
    const { branch } = proposal;
    const git = gitIn(folder, { env: env() });
    const commit = await commitOf(git, proposal.commit ?? `refs/heads/${branch}`);
    if (!commit) throw new Failure('refused', `${branch} has no commit to push.`, { code: 'no_commits' });
    const found = await forge();
    const push = async (): Promise<string> => {
      const route = await routeTo(found, 'head', signal);
      const printed = await pushBranch(route, commit, branch);
      if (proposal.origin.kind !== 'run') await trackIfNew(route, branch);
      return printed;
    };
    if (found.kind === 'github') {
      const target = await targetOf(found, signal);
      const { outcome, pullRequest } = await openPullRequest(target, { ...proposal, commit }, push);
      return { outcome, ...(await withLinear(target.records, pullRequest, signal)) };
    }
    const url = await pushElsewhere(git, found.remote, proposal, push);
    return { outcome: 'pushed', remote: found.remote.name, url };
  }

  const refresh: PullRequests['refresh'] = async (number, { fresh = false, signal } = {}) => {
    const { client, records } = await reach(signal);
    const known = await records.get(number);
    const { pull, status } = await readStatus(client, number, fresh);
    const { title, base, state, isDraft } = pull;
    const isSame = known.status?.revision === status.revision && known.state === state && known.isDraft === isDraft;
    const change = (current = known): PullRequest =>
      // A slow read of ours may be older than what another process has stored, and nothing comes after a merge.
      current.state === 'merged' && state !== 'merged' ? current : { ...current, title, base, state, isDraft, status };
    return withLinear(records, isSame ? known : await records.save(number, change), signal);
  };

  async function post(
    { number, text, signal }: { number: number; text: string; signal?: AbortSignal },
    send: (client: Client, text: string) => Promise<string>,
  ): Promise<string> {
    const { client, records } = await reach(signal);
    const safe = await redact(text);
    return inTurn(() => records.exclusively(number, () => send(client, safe)));
  }

  return {
    forge,
    refresh,
    async tryAccess({ server, base, head }, signal) {
      const { token, connection } = await signIn(server);
      const mayPush = await mayPushTo(connection(head.repository, signal));
      await readTemplate(connection(base.repository, signal));
      return { source: token.source, mayPush };
    },
    async list() {
      const found = await forge();
      return found.kind === 'github' ? recordsOf(found).list() : [];
    },
    async preview(proposal, signal) {
      const found = await forge();
      return found.kind === 'github' ? (await planOpening(await targetOf(found, signal), proposal)).preview : undefined;
    },
    open: (proposal, signal) => inTurn(() => open(proposal, signal)),
    async markReady(number, signal) {
      const { client } = await reach(signal);
      await setDraft(client, await readPull(client, number), false);
      return refresh(number, { fresh: true, signal });
    },
    remarks: async (number, signal) => readRemarks((await reach(signal)).client, number, secrets.redact),
    async feedback(number, signal) {
      const [{ client }] = await Promise.all([reach(signal), secrets.refresh(signal)]);
      return readFeedback(client, number, secrets.redact);
    },
    reply: (number, thread, text, signal) =>
      post({ number, text, signal }, (client, safe) => replyOnce(client, number, thread, safe)),
    comment: (number, topic, text, signal) =>
      post({ number, text, signal }, (client, safe) => commentOnce(client, number, topic, safe)),
    async merge(number, choice, signal) {
      const { client, records } = await reach(signal);
      const known = await records.get(number);
      const outcome = await mergePull(client, number, choice, signal);
      if (outcome !== 'merged') return { outcome, ...(await refresh(number, { fresh: true, signal })) };
      // Nothing more is asked of GitHub, so no later fault can hide that it is merged.
      const merged = await records.save(number, (current = known) => ({ ...current, state: 'merged' }));
      return { outcome, ...(await withLinear(records, merged, signal)) };
    },
    fetch: async (from, branch, signal) => fetchBranch(await routeTo(await forge(), from, signal), branch),
  };
}
