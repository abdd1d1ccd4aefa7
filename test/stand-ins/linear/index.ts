import { execute, type FieldNode, getOperationAST, type GraphQLError } from 'graphql';
import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { sendJson, serve } from '../http';
import { complexityOf, publishedSchema, readQuery } from './checks';
import * as errors from './errors';
import { createQuota } from './quota';
import { fieldResolver } from './resolvers';
import { schema } from './schema';
import { startUploads } from './uploads';
import { type User, Workspace } from './workspace';

export type Fault =
  | 'unauthorized'
  | 'rate-limit-400'
  | 'rate-limit-429'
  | 'server-error'
  /** The connection is cut before anything happens. */
  | 'drop-request'
  | 'drop-request-and-go-offline'
  /** The write is applied, then the connection is cut. */
  | 'drop-reply'
  /** As `drop-reply`, and the stand-in stays offline until `goOnline()`. */
  | 'drop-reply-and-go-offline';

type FaultOptions = {
  /** The root field to wait for, such as `commentCreate` or `issues`. Any request by default. */
  on?: string;
  times?: number;
  /** How many such requests go through first. */
  after?: number;
  /** The `retry-after` of a rate limit, in seconds. */
  retryAfter?: number;
};

type LinearRequest = {
  /** The root field, such as `commentCreate`. */
  field: string;
  query: string;
  variables: Record<string, unknown>;
  authorization: string | undefined;
  complexity: number;
  receivedAt: number;
};

type Grant = { user: User; canWrite: boolean };
export type LinearStandIn = Awaited<ReturnType<typeof startLinear>>;

const apiKey = 'lin_api_stand_in';
const app = { LINEAR_CLIENT_ID: 'stand-in-client', LINEAR_CLIENT_SECRET: '5f0c1e7a9b3d4f6a8c2e' };
const APP_SCOPES = ['read', 'write', 'app:assignable', 'app:mentionable'];
const THIRTY_DAYS = 30 * 24 * 3600;
const maxComplexity = 10_000;

/** Starts a Linear on loopback: a GraphQL API over `workspace`, and protected uploads on the same origin. */
export async function startLinear() {
  const requests: LinearRequest[] = [];
  const tokens = new Map<string, Grant>();
  let faults: (FaultOptions & { fault: Fault; times: number })[] = [];
  let holds: { on?: string; released: Promise<void>; release(): void }[] = [];
  // Read now, so that the first request is not the slow one.
  publishedSchema();

  function authenticate(authorization = ''): Grant | undefined {
    const user = linear.workspace.users.find((candidate) => candidate.apiKey === authorization);
    return user ? { user, canWrite: true } : tokens.get(authorization);
  }

  function takeFault(field: string) {
    const next = faults.find(({ on = field, times }) => on === field && times > 0);
    if (next?.after) return void (next.after -= 1);
    if (next) next.times -= 1;
    return next;
  }

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const { query, variables = {} } = (await json(request)) as Pick<LinearRequest, 'query' | 'variables'>;
    const { document, problemsWith } = readQuery(query);
    const operation = getOperationAST(document)!;
    const field = (operation.selectionSet.selections[0] as FieldNode).name.value;
    const problems = problemsWith(variables);
    const complexity = problems.length ? 0 : complexityOf(document, variables);
    const { authorization } = request.headers;
    requests.push({ field, query, variables, authorization, complexity, receivedAt: Date.now() });

    const send = (status: number, body: unknown, headers = {}) => {
      const usage = { ...linear.quota.headers(), 'x-complexity': complexity };
      sendJson(response, status, body, { ...usage, ...headers });
    };
    const refuse = (status: number, error: GraphQLError, headers = {}) => send(status, { errors: [error] }, headers);

    const { fault, retryAfter = 1 } = takeFault(field) ?? {};
    const grant = authenticate(authorization);
    if (fault === 'drop-request-and-go-offline') linear.goOffline();
    if (fault?.startsWith('drop-request')) return request.socket.destroy();
    if (fault === 'server-error') return response.writeHead(500).end('Internal Server Error');
    if (fault === 'rate-limit-429') return response.writeHead(429, { 'retry-after': retryAfter }).end('Slow down');
    if (fault === 'rate-limit-400') return refuse(400, errors.rateLimited(), { 'retry-after': retryAfter });
    if (authorization?.startsWith('Bearer lin_api_'))
      return refuse(400, errors.inputError('Remove the Bearer prefix.'));
    if (fault === 'unauthorized' || !grant) return refuse(401, errors.unauthenticated());
    if (problems.length) return refuse(400, errors.invalidQuery(problems.join(' ')));
    if (complexity > maxComplexity) return refuse(400, errors.inputError(`Query too complex: ${complexity}`));
    if (operation.operation === 'mutation' && !grant.canWrite) {
      return refuse(400, errors.forbidden('Invalid scope: `write` required'));
    }
    if (!linear.quota.spend(complexity)) return refuse(400, errors.rateLimited());

    const expectUpload = (type: string, size: number) => uploads.expect(api.url, type, size);
    const contextValue = { workspace: linear.workspace, user: grant.user, expectUpload };
    const result = await execute({ schema, document, variableValues: variables, contextValue, fieldResolver });
    await holds.find(({ on = field }) => on === field)?.released;
    if (fault === 'drop-reply-and-go-offline') linear.goOffline();
    if (fault) return request.socket.destroy();
    send(result.errors ? linear.errorStatus : 200, result);
  }

  async function grantToken(request: IncomingMessage, response: ServerResponse) {
    const form = new URLSearchParams(await text(request));
    const isForm = request.method === 'POST' && request.headers['content-type']?.includes('x-www-form-urlencoded');
    const scopes = form.get('scope')?.split(',') ?? [];
    const refuse = (status: number, error: string) => sendJson(response, status, { error });
    if (!isForm || form.get('grant_type') !== 'client_credentials') return refuse(400, 'unsupported_grant_type');
    if (form.get('client_id') !== app.LINEAR_CLIENT_ID || form.get('client_secret') !== app.LINEAR_CLIENT_SECRET)
      return refuse(401, 'invalid_client');
    if (!scopes.includes('read') || scopes.some((it) => !APP_SCOPES.includes(it))) return refuse(400, 'invalid_scope');
    const token = `lin_oauth_${randomUUID()}`;
    tokens.set(`Bearer ${token}`, { user: linear.workspace.agents.appUser, canWrite: scopes.includes('write') });
    linear.appTokens.push(token);
    sendJson(response, 200, { access_token: token, token_type: 'Bearer', expires_in: linear.appTokenSeconds });
  }

  const uploads = await startUploads((authorization) => authenticate(authorization) !== undefined);
  const api = await serve((request, response) =>
    (({ '/graphql': answer, '/oauth/token': grantToken })[request.url!] ?? uploads.answer)(request, response),
  );
  const servers = [api, uploads.storage];

  const linear = {
    url: `${api.url}/graphql`,
    /** The key of `workspace.viewer`. Each user from `addUser` has an `apiKey` too. */
    apiKey,
    /** The variables that make a command `workspace.agents.appUser`, and the tokens that it was given. */
    app,
    appTokens: [] as string[],
    appTokenSeconds: THIRTY_DAYS,
    workspace: new Workspace(apiKey),
    quota: createQuota(),
    /** The HTTP status of a conflict or an unknown id. Linear has been seen to use both 200 and 400. */
    errorStatus: 200,
    requests,
    uploadRequests: uploads.requests,
    /** Stores a file behind the key and returns its URL. */
    addUpload: (...file: Parameters<typeof uploads.add>) => api.url + uploads.add(...file),

    /** Issues an OAuth token for the viewer. */
    addToken({ canWrite = true } = {}): string {
      const token = `lin_oauth_${randomUUID()}`;
      tokens.set(`Bearer ${token}`, { user: linear.workspace.viewer, canWrite });
      return token;
    },
    expireToken(token: string) {
      tokens.delete(`Bearer ${token}`);
    },

    failNext(fault: Fault, options: FaultOptions = {}) {
      faults.push({ fault, times: 1, ...options });
    },
    /** Keeps replies back, after their work is done, until the returned function is called. */
    hold(on?: string): () => void {
      let open!: () => void;
      const released = new Promise<void>((resolve) => (open = resolve));
      const release = () => {
        holds = holds.filter((hold) => hold.released !== released);
        open();
      };
      holds.push({ on, released, release });
      return release;
    },
    goOffline: () => servers.forEach((server) => server.goOffline()),
    goOnline: () => servers.forEach((server) => server.goOnline()),

    /** Empties the workspace and forgets requests and faults. The viewer and the organization keep their ids. */
    reset() {
      const { viewer, organization } = linear.workspace;
      Object.assign(linear, { workspace: new Workspace(apiKey), quota: createQuota(), errorStatus: 200 });
      linear.workspace.viewer.id = viewer.id;
      linear.workspace.organization = organization;
      requests.length = uploads.requests.length = 0;
      faults = [];
      tokens.clear();
      Object.assign(linear, { appTokens: [], appTokenSeconds: THIRTY_DAYS });
      holds.forEach((hold) => hold.release());
      linear.goOnline();
    },
    async close() {
      await Promise.all(servers.map((server) => server.close()));
    },
  };
  return linear;
}
