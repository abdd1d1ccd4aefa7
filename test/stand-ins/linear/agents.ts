import { forbidden, invalidArgument } from './errors';
import type { Comment, Entity, Issue, User, Workspace } from './workspace';

// Agent sessions. Their content is untyped JSON in Linear's schema, so it is checked here by hand.

export type Activity = Entity & {
  agentSession: Session;
  content: { type: string; body?: string; action?: string; parameter?: string; result?: string };
  ephemeral: boolean;
  signal: string | null;
  signalMetadata?: { options: { value: string }[] };
};
export type Session = Entity & {
  appUser: User;
  issue: Issue | null;
  comment: Comment | null;
  sourceComment: Comment | null;
  status: string;
  dismissedAt: string | null;
  activities: Activity[];
  plan?: { content: string; status: string }[];
  externalUrls?: { label: string; url: string }[];
};

const STATUS_AFTER = {
  thought: 'active',
  action: 'active',
  elicitation: 'awaitingInput',
  response: 'complete',
  error: 'error',
};

export const agentTypes = (paging: string) => `
  scalar JSONObject
  enum AgentActivityType { action elicitation error prompt response thought }
  enum AgentActivitySignal { auth continue select stop }
  enum AgentSessionStatus { active awaitingInput complete error pending stale }
  ${['Prompt', 'Thought', 'Response', 'Error', 'Elicitation'].map((it) => `type AgentActivity${it}Content { type: AgentActivityType!  body: String! }`).join('\n')}
  type AgentActivityActionContent { type: AgentActivityType!  action: String! }
  union AgentActivityContent = AgentActivityPromptContent | AgentActivityThoughtContent | AgentActivityResponseContent
    | AgentActivityErrorContent | AgentActivityElicitationContent | AgentActivityActionContent
  type AgentActivity { id: ID!  createdAt: DateTime!  signal: AgentActivitySignal  content: AgentActivityContent!  agentSession: AgentSession! }
  input AgentActivityFilter { id: IDComparator  type: StringComparator  createdAt: DateComparator }
  type AgentSession {
    id: ID!  status: AgentSessionStatus!  updatedAt: DateTime!  dismissedAt: DateTime  archivedAt: DateTime
    appUser: User!  issue: Issue  comment: Comment  sourceComment: Comment
    activities(filter: AgentActivityFilter, ${paging}): AgentActivityConnection!
  }
  input AgentActivityCreateInput {
    id: String  agentSessionId: String!  content: JSONObject!  ephemeral: Boolean  signal: AgentActivitySignal  signalMetadata: JSONObject
  }
  input AgentSessionExternalUrlInput { label: String!  url: String! }
  input AgentSessionUpdateInput { plan: JSONObject  externalUrls: [AgentSessionExternalUrlInput!] }
  type AgentActivityPayload { success: Boolean!  agentActivity: AgentActivity! }
  type AgentSessionPayload { success: Boolean! }
  extend type Query {
    agentSession(id: String!): AgentSession!
    agentSessions(${paging}): AgentSessionConnection!
    agentActivity(id: String!): AgentActivity!
    agentActivities(filter: AgentActivityFilter, ${paging}): AgentActivityConnection!
  }
  extend type Mutation {
    agentActivityCreate(input: AgentActivityCreateInput!): AgentActivityPayload!
    agentSessionUpdate(id: String!, input: AgentSessionUpdateInput!): AgentSessionPayload!
  }`;

function expect(condition: unknown, message: string) {
  if (!condition) throw invalidArgument(message);
}

const isText = (value: unknown, least: number, most: number) =>
  typeof value === 'string' && value.trim().length >= least && value.length <= most;
const hasOnly = (value: object, ...keys: string[]) => Object.keys(value).every((key) => keys.includes(key));
const isList = (value: unknown, isEntry: (entry) => boolean) =>
  Array.isArray(value) && value.length >= 1 && value.length <= 100 && value.every(isEntry);

function checkActivity({ content, ephemeral, signal, signalMetadata }) {
  const { type, body, action, parameter, result } = content;
  expect(type in STATUS_AFTER, `An app cannot publish an activity of type ${type}.`);
  if (type === 'action') {
    expect(hasOnly(content, 'type', 'action', 'parameter', 'result'), 'An action has an unknown field.');
    expect(isText(action, 1, Infinity) && isText(parameter, 0, Infinity), 'An action needs action and parameter.');
    expect(result === undefined || isText(result, 0, 250_000), 'result is too long.');
  } else {
    expect(hasOnly(content, 'type', 'body') && isText(body, 1, 250_000), `A ${type} needs a body, and only that.`);
  }
  expect(!ephemeral || ['thought', 'action'].includes(type), 'Only a thought or an action can be ephemeral.');
  const signals = { elicitation: ['select', 'auth'], response: ['continue'] }[type as string] ?? [];
  expect(!signal || signals.includes(signal), `A ${type} cannot have the signal ${signal}.`);
  const isOption = (it) => hasOnly(it, 'value', 'label') && isText(it.value, 1, 256) && isText(it.label ?? '', 0, 256);
  expect(signal !== 'select' || isList(signalMetadata?.options, isOption), 'select needs 1 to 100 options.');
}

function checkUpdate({ plan, externalUrls = [] }) {
  const isEntry = (it) =>
    hasOnly(it, 'content', 'status') &&
    isText(it.content, 1, 10_000) &&
    ['pending', 'inProgress', 'completed', 'canceled'].includes(it.status);
  expect(plan == null || isList(plan, isEntry), 'A plan has 1 to 100 entries of content and status.');
  const urls = externalUrls.map(({ url }) => url);
  expect(
    urls.every((url) => /^https?:\/\//.test(url)) && new Set(urls).size === urls.length,
    'URLs are http and unique.',
  );
}

/** What people do with an app, and what the app does in return. */
export class Agents {
  sessions: Session[] = [];
  activities: Activity[] = [];
  /** Why each refused activity or update was refused. Tests assert that this is empty. */
  rejections: string[] = [];
  private user?: User;

  constructor(private workspace: Workspace) {}

  get appUser() {
    return (this.user ??= this.workspace.addUser({ name: 'Throughline', apiKey: crypto.randomUUID() }));
  }

  delegate(issue: Issue): Session {
    this.workspace.updateIssue(issue, { delegate: this.appUser });
    return this.open(issue, this.workspace.addComment(issue, 'This thread is for an agent session.', { user: null }));
  }

  mention(issue: Issue, body: string): Session {
    return this.open(issue, this.workspace.addComment(issue, body));
  }

  reply(session: Session, body: string, signal: 'stop' | null = null): Activity {
    return this.add(session, 'pending', { content: { type: 'prompt', body }, signal });
  }

  dismiss(session: Session) {
    this.workspace.updateIssue(session.issue!, { delegate: null });
    Object.assign(session, { dismissedAt: this.workspace.now(), status: 'complete' });
  }

  publish(session: Session, user: User, input): Activity {
    this.check(session, user, () => checkActivity(input));
    return this.add(session, input.signal === 'continue' ? 'active' : STATUS_AFTER[input.content.type], input);
  }

  update(session: Session, user: User, input) {
    this.check(session, user, () => checkUpdate(input));
    Object.assign(session, input, { updatedAt: this.workspace.now() });
  }

  private check(session: Session, user: User, check: () => void) {
    try {
      if (user !== session.appUser) throw forbidden('Only the session’s app can do this.');
      check();
    } catch (error) {
      this.rejections.push((error as Error).message);
      throw error;
    }
  }

  private open(issue: Issue, comment: Comment): Session {
    const fields = { appUser: this.appUser, issue, comment, sourceComment: null, dismissedAt: null };
    return this.workspace.add<Session>(this.sessions, { ...fields, status: 'pending', activities: [] });
  }

  private add(agentSession: Session, status: string, { content, signal = null, ephemeral = false, ...rest }): Activity {
    const __typename = `AgentActivity${content.type.replace(/./, (it: string) => it.toUpperCase())}Content`;
    const fields = {
      ...rest,
      agentSession,
      signal,
      ephemeral,
      type: content.type,
      content: { ...content, __typename },
    };
    const activity = this.workspace.add<Activity>(this.activities, fields);
    agentSession.activities.push(activity);
    Object.assign(agentSession, { status, updatedAt: activity.createdAt });
    return activity;
  }
}
