import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { type Files, gitRepository, tempFolder } from '../../support/temp';
import { sendJson, serve } from '../http';
import { createQuota, readApiRequest } from './api';
import { Bare } from './bare';
import { answerGit, gitPath } from './git-http';
import { named } from './graphql';
import { Repository } from './repository';
import { type Answer, type Grant, refusal } from './rest';

export type Fault =
  | 'server-error'
  | 'secondary-rate-limit-403'
  | 'secondary-rate-limit-429'
  /** The connection is cut before anything happens. */
  | 'drop-request'
  /** The write is applied, then the connection is cut. */
  | 'drop-reply'
  /** As `drop-reply`, and the stand-in stays offline until `goOnline()`. */
  | 'drop-reply-and-go-offline';

/** `on` is a request's name, and any request by default. `after` of them go through first. */
type FaultOptions = { on?: string; times?: number; after?: number; retryAfter?: number };

export type GitHubRequest = {
  /** `pulls/create`, `graphql/Reply`, `git/info/refs`, `git/git-receive-pack`, `git/git-upload-pack` or `log`. */
  name: string;
  isWrite: boolean;
  url: string;
  body: unknown;
  token: string | undefined;
  /** Set once it has taken effect. */
  status?: number;
};

/** Is awaited before a request takes effect, and again before its reply is sent. */
type Listener = (request: GitHubRequest, moment: 'before' | 'after') => unknown;
export type GitHubStandIn = Awaited<ReturnType<typeof startGitHub>>;

function tokenIn(authorization = ''): string | undefined {
  const [scheme, value] = authorization.split(' ');
  return /^basic$/i.test(scheme) ? atob(value).split(':')[1] : value;
}

function answerFor(fault: Fault | undefined, retryAfter: number | undefined): Answer | undefined {
  if (fault === 'server-error') return { status: 502, body: Buffer.from('Bad Gateway') };
  if (!fault?.startsWith('secondary')) return undefined;
  const headers = retryAfter ? { 'retry-after': String(retryAfter) } : undefined;
  return { ...refusal(Number(fault.slice(-3)), 'You have exceeded a secondary rate limit.'), headers };
}

/** Starts a GitHub on loopback, laid out as an Enterprise server is: git at the root, and the APIs under /api. */
export async function startGitHub() {
  const token = 'ghp_StandIn0123456789abcdefghijklmnopqrs';
  const grants = new Map<string | undefined, Grant>([[token, { login: 'demo', canWrite: true }]]);
  const listeners = new Set<Listener>();
  const logs = new Map<string, string>();
  let faults: (FaultOptions & { fault: Fault; times: number })[] = [];

  function takeFault(name: string) {
    const next = faults.find(({ on = name, times }) => on === name && times > 0);
    if (next?.after) return void (next.after -= 1);
    if (next) next.times -= 1;
    return next;
  }

  function read(request: IncomingMessage, url: URL, bytes: Buffer) {
    if (url.origin === storage.url) {
      const log = logs.get(url.pathname);
      // The storage takes any such header for a login of its own, which has failed.
      const status = request.headers.authorization ? 401 : log === undefined ? 404 : 200;
      return { name: 'log', isWrite: false, answer: () => ({ status, body: Buffer.from(status === 200 ? log! : '') }) };
    }
    const [, name, service] = gitPath.exec(url.pathname) ?? [];
    if (service) {
      const answer = (grant?: Grant) => answerGit(request, bytes, url, named(github.repositories, name), grant);
      return { name: `git/${service}`, isWrite: service === 'git-receive-pack', answer };
    }
    const body = bytes.length ? JSON.parse(bytes.toString()) : undefined;
    return { ...readApiRequest(request, url, body, github), body };
  }

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const url = new URL(request.url!, `http://127.0.0.1:${request.socket.localPort}`);
    const { answer, ...facts } = read(request, url, await buffer(request));
    const seen: GitHubRequest = {
      body: undefined,
      ...facts,
      url: url.href,
      token: tokenIn(request.headers.authorization),
    };
    github.requests.push(seen);
    const tell = (moment: 'before' | 'after') => Promise.all([...listeners].map((listener) => listener(seen, moment)));

    await tell('before');
    const { fault, retryAfter } = takeFault(seen.name) ?? {};
    // A request whose sender was killed by now never arrived.
    if (fault === 'drop-request' || request.socket.destroyed) return void request.socket.destroy();
    const { status, body, headers }: Answer = answerFor(fault, retryAfter) ?? (await answer(grants.get(seen.token)));
    seen.status = status;
    await tell('after');
    if (fault === 'drop-reply-and-go-offline') github.goOffline();
    if (fault?.startsWith('drop-reply')) return void request.socket.destroy();
    if (body === undefined || Buffer.isBuffer(body)) response.writeHead(status, headers).end(body);
    else sendJson(response, status, body, headers);
  }

  const [site, storage] = await Promise.all([serve(handle), serve(handle)]);
  const fresh = () => ({
    repositories: [] as Repository[],
    quota: { core: createQuota(), graphql: createQuota() },
    hasMergeAsync: true,
    requests: [] as GitHubRequest[],
    rejections: [] as string[],
  });

  const github = {
    ...fresh(),
    url: site.url,
    /** The token of the user `demo`, who may write to each new repository, as may `teammate`. */
    token,
    /** The variables that point the product here. */
    env: { GITHUB_API_URL: `${site.url}/api/v3`, GH_TOKEN: token },

    /** A repository with the branches of the checkout `from`, or else with one commit of `files`. */
    addRepository({ name = 'acme/app', files = { 'README.md': '# App\n' } as Files, from = '' } = {}): Repository {
      const repository = new Repository(site.url, name, new Bare(tempFolder()));
      repository.bare.git('fetch', '--quiet', from || gitRepository(files), 'refs/heads/*:refs/heads/*');
      github.repositories.push(repository);
      return repository;
    },
    fork(parent: Repository, name = parent.name.replace(parent.owner, 'demo')): Repository {
      return Object.assign(github.addRepository({ name, from: parent.bare.folder }), { parent });
    },
    addToken({ login = 'demo', canWrite = true } = {}): string {
      const added = `ghp_${randomUUID().replaceAll('-', '')}`;
      grants.set(added, { login, canWrite });
      return added;
    },
    expireToken: (added: string) => void grants.delete(added),
    logAddress(log: string) {
      const path = `/${randomUUID()}`;
      logs.set(path, log);
      return `${storage.url}${path}?signature=1`;
    },

    failNext(fault: Fault, options: FaultOptions = {}) {
      faults.push({ fault, times: 1, ...options });
    },
    /** Returns a function that removes the listener. */
    onRequest(listener: Listener): () => void {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    /** Keeps such requests waiting until `release`. `reached` settles when the first one does. */
    hold(on?: string, at: 'before' | 'after' = 'after') {
      let arrive: (request: GitHubRequest) => void, open: () => void;
      const reached = new Promise<GitHubRequest>((resolve) => (arrive = resolve));
      const released = new Promise<void>((resolve) => (open = resolve));
      const remove = github.onRequest((request, moment) => {
        if (moment === at && request.name === (on ?? request.name)) return (arrive(request), released);
      });
      return { reached, release: () => (remove(), open()) };
    },
    goOffline: () => [site, storage].forEach((server) => server.goOffline()),
    goOnline: () => [site, storage].forEach((server) => server.goOnline()),

    /** Forgets repositories, requests, faults and listeners. */
    reset() {
      Object.assign(github, fresh());
      faults = [];
      listeners.clear();
      github.goOnline();
    },
    async close() {
      await Promise.all([site.close(), storage.close()]);
    },
  };
  return github;
}
