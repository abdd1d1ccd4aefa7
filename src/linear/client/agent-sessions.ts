import * as z from 'zod';
import { unlessNotFound } from '../../base/failure';
import { shorten } from '../../base/text';
import type { Activity, AgentSession, Said, SessionUpdate } from '../agent-session';
import { nodes, operation, page, paged } from './operations';
import type { PagingClient } from './projects';

const MAX = { bodyBytes: 200_000, lineBytes: 1_000, optionLength: 256, entries: 100 };
const AT_REST = ['complete', 'error', 'awaitingInput'];

const bodies = ['Prompt', 'Thought', 'Response', 'Error', 'Elicitation'].map(
  (type) => `... on AgentActivity${type}Content { type body }`,
);
const SAID = `id createdAt signal content { ${bodies.join(' ')} }`;
const saidSchema = z
  .object({
    id: z.string(),
    createdAt: z.string(),
    signal: z.string().nullable(),
    content: z.object({ type: z.string().default('action'), body: z.string().default('') }),
  })
  .transform(({ id, createdAt, signal, content }) => ({ id, createdAt, ...content, isStop: signal === 'stop' }));

const idSchema = z.object({ id: z.string() });
const commentSchema = z.object({ body: z.string(), user: idSchema.nullable(), externalUser: z.unknown() }).nullable();
const sessionSchema = z
  .object({
    id: z.string(),
    status: z.string(),
    dismissedAt: z.string().nullable(),
    archivedAt: z.string().nullable(),
    appUser: idSchema,
    issue: idSchema.extend({ identifier: z.string(), team: idSchema, delegate: idSchema.nullable() }).nullable(),
    comment: commentSchema,
    sourceComment: commentSchema,
    thread: nodes(saidSchema),
    named: nodes(saidSchema),
  })
  .transform(({ id, status, dismissedAt, archivedAt, appUser, issue, comment, sourceComment, thread, named }) => ({
    id,
    appUserId: appUser.id,
    isStale: status === 'stale',
    isDismissed: dismissedAt !== null || archivedAt !== null,
    issue: issue
      ? { id: issue.id, identifier: issue.identifier, teamId: issue.team.id, delegateId: issue.delegate?.id }
      : undefined,
    // A delegation has a comment too, which no person wrote.
    mention: [sourceComment, comment].find((it) => (it?.user ? it.user.id !== appUser.id : it?.externalUser))?.body,
    thread: thread.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt)),
    named,
  }));

export const agentOperations = {
  session: operation(
    `query ($id: String!, $ids: [ID!]) { result: agentSession(id: $id) {
      id status dismissedAt archivedAt appUser { id }
      issue { id identifier team { id } delegate { id } }
      comment { body user { id } externalUser { name } } sourceComment { body user { id } externalUser { name } }
      thread: activities(first: 50, filter: { type: { in: ["prompt", "response", "error", "elicitation"] } }) { nodes { ${SAID} } }
      named: activities(first: 20, filter: { id: { in: $ids } }) { nodes { ${SAID} } }
    } }`,
    sessionSchema,
  ),
  sessions: operation(
    `query ($after: String) {
      result: agentSessions(first: 50, after: $after, orderBy: updatedAt) { ${paged('id status updatedAt appUser { id }')} }
    }`,
    page(idSchema.extend({ status: z.string(), updatedAt: z.string(), appUser: idSchema })),
  ),
  prompts: operation(
    `query ($since: DateTimeOrDuration, $after: String) {
      result: agentActivities(first: 50, after: $after, filter: { type: { eq: "prompt" }, createdAt: { gt: $since } }) {
        ${paged('id agentSession { id appUser { id } }')}
      }
    }`,
    page(idSchema.extend({ agentSession: idSchema.extend({ appUser: idSchema }) })),
  ),
  activity: operation(`query ($id: String!) { result: agentActivity(id: $id) { ${SAID} } }`, saidSchema),
  createActivity: operation(
    `mutation ($input: AgentActivityCreateInput!) { result: agentActivityCreate(input: $input) { agentActivity { ${SAID} } } }`,
    z.object({ agentActivity: saidSchema }).transform((payload) => payload.agentActivity),
  ),
  updateSession: operation(
    `mutation ($id: String!, $input: AgentSessionUpdateInput!) { result: agentSessionUpdate(id: $id, input: $input) { success } }`,
    z.object({ success: z.boolean() }),
  ),
};

/** Something that has happened in a session. `key` is the same each time that it is listed. */
export interface SessionEvent {
  sessionId: string;
  key: string;
}

interface AgentSessions {
  agentSession(id: string, activityIds: string[], signal?: AbortSignal): Promise<AgentSession>;
  /** The app's sessions that have changed since then and are not at rest, and its prompts. The oldest comes first. */
  sessionEvents(appUserId: string, since: string, signal?: AbortSignal): Promise<SessionEvent[]>;
  /** If an activity with this id exists, it gives that one. */
  createActivity(id: string, sessionId: string, activity: Activity, signal?: AbortSignal): Promise<Said>;
  updateSession(id: string, update: SessionUpdate, signal?: AbortSignal): Promise<void>;
}

export function agentSessions({ read, write, all, redact }: PagingClient): AgentSessions {
  const line = async (text: string): Promise<string> => shorten(await redact(text), MAX.lineBytes);

  async function inputOf(activity: Activity): Promise<object> {
    const { type } = activity;
    if (type === 'action') {
      const [action, parameter] = [await line(activity.action), await line(activity.parameter)];
      return { content: { type, action, parameter, result: activity.result && (await line(activity.result)) } };
    }
    const content = { type, body: shorten(await redact(activity.body), MAX.bodyBytes) };
    if (type === 'thought') return { content, ephemeral: activity.isPassing };
    const values = await Promise.all((activity.options ?? []).slice(0, MAX.entries).map(redact));
    const options = values.map((value) => ({ value: value.slice(0, MAX.optionLength).toWellFormed() }));
    return options.length > 0 ? { content, signal: 'select', signalMetadata: { options } } : { content };
  }

  return {
    agentSession: (id, ids, signal) => read(agentOperations.session, { id, ids }, signal),
    async sessionEvents(appUserId, since, signal) {
      const events: SessionEvent[] = (await all(agentOperations.prompts, { since }, signal))
        .filter(({ agentSession }) => agentSession.appUser.id === appUserId)
        .map(({ id, agentSession }) => ({ sessionId: agentSession.id, key: id }));
      let after: string | undefined;
      do {
        // Linear cannot filter these, but lists the newest first.
        const { nodes: sessions, next } = await read(agentOperations.sessions, { after }, signal);
        const recent = sessions.filter(({ updatedAt }) => updatedAt > since);
        for (const { id, status, updatedAt, appUser } of recent)
          if (appUser.id === appUserId && !AT_REST.includes(status))
            events.push({ sessionId: id, key: `${id} ${status} ${updatedAt}` });
        after = recent.length === sessions.length ? next : undefined;
      } while (after);
      return events.reverse();
    },
    async createActivity(id, agentSessionId, activity, signal) {
      const input = { id, agentSessionId, ...(await inputOf(activity)) };
      const readBack = (): Promise<z.infer<typeof saidSchema> | undefined> =>
        unlessNotFound(read(agentOperations.activity, { id }, signal));
      return write(agentOperations.createActivity, { input }, readBack, signal);
    },
    async updateSession(id, { plan, externalUrls }, signal) {
      const entries = plan?.slice(-MAX.entries).map(async (it) => ({ ...it, content: await line(it.content) }));
      const input = { plan: entries && (await Promise.all(entries)), externalUrls };
      await write(agentOperations.updateSession, { id, input }, () => Promise.resolve(undefined), signal);
    },
  };
}
