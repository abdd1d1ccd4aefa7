import { getNamedType, type GraphQLFieldResolver } from 'graphql';
import { validate as isUuid, version as uuidVersion } from 'uuid';
import { forbidden, inputError, invalidArgument, notFound } from './errors';
import { asStored } from './markdown';
import type { IssueFields, Team, User, Workspace } from './workspace';

export type Context = { workspace: Workspace; user: User; expectUpload(type: string, size: number): object };

const comparators = {
  eq: (value, wanted) => value === wanted,
  neq: (value, wanted) => value !== wanted,
  in: (value, wanted) => wanted.includes(value),
  null: (value, wanted) => (value === null) === wanted,
  nin: (value, wanted) => !wanted.includes(value),
  gt: (value, wanted) => Date.parse(value) > Date.parse(wanted),
  gte: (value, wanted) => Date.parse(value) >= Date.parse(wanted),
  lt: (value, wanted) => Date.parse(value) < Date.parse(wanted),
  lte: (value, wanted) => Date.parse(value) <= Date.parse(wanted),
};

function matches(value, filter, user: User): boolean {
  return Object.entries<never[]>(filter).every(([key, wanted]) => {
    if (key === 'and') return wanted.every((part) => matches(value, part, user));
    if (key === 'or') return wanted.some((part) => matches(value, part, user));
    if (key in comparators) return comparators[key](value, wanted);
    return value !== null && matches(key === 'isMe' ? value === user : value[key], wanted, user);
  });
}

/** Newest first, unless the list is ranked. A cursor names a place in that order, so it outlives its row. */
function page(all, { first = 50, after, includeArchived, orderBy = 'createdAt', filter }, user: User, ranked: boolean) {
  if (first < 1 || first > 250) throw invalidArgument('first must be between 1 and 250.');
  const rows = all
    .filter((row) => (includeArchived || !row.archivedAt) && (!filter || matches(row, filter, user)))
    .map((row, rank) => ({ row, cursor: ranked ? String(9e9 - rank) : `${row[orderBy]} ${row.id}` }))
    .filter(({ cursor }) => !after || cursor < after)
    .sort((a, b) => (a.cursor < b.cursor ? 1 : -1));
  const shown = rows.slice(0, first);
  return {
    nodes: shown.map(({ row }) => row),
    pageInfo: { hasNextPage: rows.length > first, endCursor: shown.at(-1)?.cursor },
  };
}

function search<T extends { title: string }>(rows: T[], term: string, text: (row: T) => string): T[] {
  const words = term.toLowerCase().match(/[\p{L}\p{N}-]+/gu) ?? [];
  const count = (within: string) => words.filter((word) => within.toLowerCase().includes(word)).length;
  return rows
    .map((row) => ({ row, score: 2 * count(row.title) + count(text(row)) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ row }) => row);
}

function found<T>(type: string, entity: T | undefined): T {
  if (!entity) throw notFound(type);
  return entity;
}

function byId<T extends { id: string }>(type: string, list: T[], id: string): T {
  const entity = list.find((candidate) => candidate.id === id);
  return found(type, entity);
}

function checkNewId(type: string, id: string | undefined, workspace: Workspace) {
  if (id === undefined) return;
  if (!isUuid(id) || uuidVersion(id) !== 4) throw invalidArgument('id must be a UUID.');
  if (workspace.usedIds.has(id)) throw inputError(`conflict on insert of ${type}`);
}

function issueFields(input, team: Team, workspace: Workspace): IssueFields {
  const { title, description, priority, stateId, assigneeId, parentId, projectId } = input;
  const fields: IssueFields = {};
  if (title != null) {
    if (!title.trim() || title.length > 255) throw invalidArgument('title must be 1 to 255 characters long.');
    fields.title = title;
  }
  if (priority != null) {
    if (priority < 0 || priority > 4) throw invalidArgument('priority must be between 0 and 4.');
    fields.priority = priority;
  }
  if (description != null) fields.description = asStored(description) || null;
  if (stateId) fields.state = byId('WorkflowState', team.states, stateId);
  if (fields.state?.['type'] === 'duplicate') throw inputError('A duplicate needs a duplicate relation first.');
  if (assigneeId !== undefined) fields.assignee = assigneeId && byId('User', workspace.users, assigneeId);
  if (parentId) fields.parent = found('Issue', workspace.findIssue(parentId));
  if (projectId) fields.project = byId('Project', workspace.projects, projectId);
  if (fields.project?.['teams'].includes(team) === false) throw inputError('The project does not include the team.');
  const usable = workspace.labels.filter((it) => [team, null].includes(it.team) && !it.isGroup && !it.retiredBy);
  if (input.labelIds) fields.labels = input.labelIds.map((id: string) => byId('IssueLabel', usable, id));
  return fields;
}

/** Checks everything and changes nothing, so that a batch can be all or nothing. */
function newIssue(input, { workspace, user }: Context): IssueFields {
  checkNewId('Issue', input.id, workspace);
  const team = byId('Team', workspace.teams, input.teamId);
  const defaults = { id: input.id, team, state: team.defaultState, assignee: null, creator: user };
  return { ...defaults, ...issueFields({ title: '', ...input }, team, workspace) };
}

const issueResolvers = {
  children: (issue, _, { workspace }) => workspace.issues.filter(({ parent }) => parent === issue),
  relations: (issue, _, { workspace }) => workspace.relations.filter((relation) => relation.issue === issue),
  inverseRelations: (issue, _, { workspace }) => workspace.relations.filter((it) => it.relatedIssue === issue),
};

const resolvers: Record<string, Record<string, GraphQLFieldResolver<unknown, Context>>> = {
  Issue: issueResolvers,
  IssueSearchResult: issueResolvers,
  Team: { gitAutomationStates: (team, _, { workspace }) => workspace.gitRules.filter((rule) => rule.team === team) },
  User: {
    isMe: (self, _, { user }) => self === user,
    organization: (_, __, { workspace }) => workspace.organization,
    teams: (self, _, { workspace }) => workspace.teams.filter((team) => team.members.includes(self as User)),
  },
  Query: {
    agentSession: (_, { id }, { workspace }) => byId('AgentSession', workspace.agents.sessions, id),
    agentSessions: (_, __, { workspace }) => workspace.agents.sessions,
    agentActivity: (_, { id }, { workspace }) => byId('AgentActivity', workspace.agents.activities, id),
    agentActivities: (_, __, { workspace }) => workspace.agents.activities,
    viewer: (_, __, { user }) => user,
    issue: (_, { id }, { workspace }) => found('Issue', workspace.findIssue(id)),
    issues: (_, __, { workspace }) => workspace.issues,
    issueVcsBranchSearch: (_, { branchName }, { workspace }) =>
      workspace.issues.find((issue) => issue.branchName === branchName),
    comment: (_, { id }, { workspace }) => byId('Comment', workspace.comments, id),
    team: (_, { id }, { workspace }) => byId('Team', workspace.teams, id),
    teams: (_, __, { workspace }) => workspace.teams,
    project: (_, { id }, { workspace }) => byId('Project', workspace.projects, id),
    issueLabels: (_, __, { workspace }) => workspace.labels,
    searchIssues: (_, { term }, { workspace }) =>
      search(workspace.issues, term, (issue) => `${issue.identifier} ${issue.description ?? ''}`),
    searchDocuments: (_, { term }, { workspace }) => search(workspace.documents, term, ({ content }) => content),
  },
  Mutation: {
    agentActivityCreate(_, { input }, { workspace, user }) {
      checkNewId('AgentActivity', input.id, workspace);
      const session = byId('AgentSession', workspace.agents.sessions, input.agentSessionId);
      return { success: true, agentActivity: workspace.agents.publish(session, user, input) };
    },
    agentSessionUpdate(_, { id, input }, { workspace, user }) {
      workspace.agents.update(byId('AgentSession', workspace.agents.sessions, id), user, input);
      return { success: true };
    },
    attachmentLinkURL(_, { id, issueId, url, title = url }, { workspace }) {
      checkNewId('Attachment', id, workspace);
      const issue = found('Issue', workspace.findIssue(issueId));
      if (issue.attachments.some((it) => it.url === url)) throw inputError('This URL has already been linked.');
      const sourceType = workspace.hasGitHubIntegration && /\/pull\/\d+$/.test(url) ? 'github' : 'api';
      return { success: true, attachment: workspace.addAttachment(issue, { id, url, title, sourceType }) };
    },
    issueCreate: (_, { input }, context) => ({
      success: true,
      issue: context.workspace.addIssue(newIssue(input, context)),
    }),
    issueBatchCreate(_, { input: { issues } }, context) {
      if (issues.length < 1 || issues.length > 50) throw invalidArgument('issues must contain 1 to 50 elements.');
      const checked: IssueFields[] = issues.map((input) => newIssue(input, context));
      const ids = checked.flatMap(({ id }) => id ?? []);
      if (new Set(ids).size < ids.length) throw inputError('conflict on insert of Issue');
      // Linear does not promise the order of the reply.
      return { success: true, issues: checked.map((fields) => context.workspace.addIssue(fields)).reverse() };
    },
    projectCreate(_, { input: { teamIds, ...fields } }, { workspace }) {
      checkNewId('Project', fields.id, workspace);
      if (!fields.name.trim() || fields.name.length > 80)
        throw invalidArgument('name must be 1 to 80 characters long.');
      if (fields.description?.length > 255) throw invalidArgument('description must be at most 255 characters long.');
      if (fields.content?.length > workspace.maxProjectContent) throw invalidArgument('content is too long.');
      if (teamIds.length === 0) throw invalidArgument('teamIds should not be empty.');
      const teams = teamIds.map((id: string) => byId('Team', workspace.teams, id));
      return { success: true, project: workspace.addProject({ ...fields, teams }) };
    },
    issueLabelCreate(_, { input: { id, name, teamId } }, { workspace }) {
      if (!workspace.mayCreateLabels) throw forbidden('Only admins can create labels.');
      checkNewId('IssueLabel', id, workspace);
      const team = teamId ? byId('Team', workspace.teams, teamId) : null;
      const rivals = workspace.labels.filter((label) => !team || [team, null].includes(label.team));
      if (rivals.some((label) => label.name.toLowerCase() === name.toLowerCase()))
        throw inputError('duplicate label name');
      return { success: true, issueLabel: workspace.addLabel({ id, name, team }) };
    },
    issueRelationCreate(_, { input: { id, type, issueId, relatedIssueId } }, { workspace }) {
      checkNewId('IssueRelation', id, workspace);
      const [issue, related] = [issueId, relatedIssueId].map((it) => found('Issue', workspace.findIssue(it)));
      if (issue === related) throw invalidArgument('An issue cannot be related to itself.');
      const exists = workspace.relations.some(
        (it) => it.issue === issue && it.relatedIssue === related && it.type === type,
      );
      if (!exists) workspace.addRelation(issue, type, related, id);
      return { success: true };
    },
    issueUpdate(_, { id, input }, { workspace }) {
      const issue = found('Issue', workspace.findIssue(id));
      return { success: true, issue: workspace.updateIssue(issue, issueFields(input, issue.team, workspace)) };
    },
    issueDelete(_, { id }, { workspace }) {
      workspace.trashIssue(found('Issue', workspace.findIssue(id)));
      return { success: true, entity: null };
    },
    issueUnarchive(_, { id }, { workspace }) {
      const issue = found('Issue', workspace.findIssue(id));
      return { success: true, entity: workspace.updateIssue(issue, { archivedAt: null, trashed: null }) };
    },
    commentCreate(_, { input }, { workspace, user }) {
      checkNewId('Comment', input.id, workspace);
      if (!input.body?.trim()) throw invalidArgument('body should not be empty.');
      const issue = found('Issue', workspace.findIssue(input.issueId));
      if (!input.doNotSubscribeToIssue) issue.subscribers.add(user);
      return { success: true, comment: workspace.addComment(issue, asStored(input.body), { id: input.id, user }) };
    },
    fileUpload: (_, { contentType, size }, { expectUpload }) => ({
      success: true,
      uploadFile: expectUpload(contentType, size),
    }),
    commentDelete(_, { id }, { workspace, user }) {
      const comment = byId('Comment', workspace.comments, id);
      if (comment.user !== user) throw forbidden('Only its author can delete a comment.');
      workspace.deleteComment(comment);
      return { success: true };
    },
    commentUpdate(_, { id, input }, { workspace, user }) {
      const comment = byId('Comment', workspace.comments, id);
      if (comment.user !== user) throw forbidden('Only its author can edit a comment.');
      return {
        success: true,
        comment: Object.assign(comment, { body: asStored(input.body), updatedAt: workspace.now() }),
      };
    },
  },
};

export const isConnection = (typeName: string) => /(Connection|SearchPayload)$/.test(typeName);

export const fieldResolver: GraphQLFieldResolver<object, Context> = (source, args, context, info) => {
  const resolver = resolvers[info.parentType.name]?.[info.fieldName];
  const value = resolver ? resolver(source, args, context, info) : source[info.fieldName];
  const { name } = getNamedType(info.returnType);
  return isConnection(name) ? page(value, args, context.user, name.endsWith('SearchPayload')) : value;
};
