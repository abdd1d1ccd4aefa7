import { buildSchema } from 'graphql';
import { agentTypes } from './agents';

const paging = 'first: Int, after: String, includeArchived: Boolean, orderBy: PaginationOrderBy';

const issueFields = `
  id: ID!  identifier: String!  title: String!  description: String  url: String!  branchName: String!
  priority: Float!  createdAt: DateTime!  updatedAt: DateTime!  archivedAt: DateTime  trashed: Boolean
  state: WorkflowState!  team: Team!  assignee: User  delegate: User  creator: User  project: Project  cycle: Cycle  parent: Issue
  labels(${paging}): IssueLabelConnection!
  comments(${paging}): CommentConnection!
  children(${paging}): IssueConnection!
  attachments(${paging}): AttachmentConnection!
  relations(${paging}): IssueRelationConnection!
  inverseRelations(${paging}): IssueRelationConnection!`;

const connections = [
  'Issue',
  'IssueLabel',
  'Comment',
  'Attachment',
  'IssueRelation',
  'Team',
  'AgentSession',
  'AgentActivity',
  'WorkflowState',
  'GitAutomationState',
]
  .map((type) => `type ${type}Connection { nodes: [${type}!]!  pageInfo: PageInfo! }`)
  .join('\n');

/** The part of Linear's API that the stand-in serves. */
export const schema = buildSchema(`
  scalar DateTime
  scalar DateTimeOrDuration
  enum PaginationOrderBy { createdAt updatedAt }
  type PageInfo { hasNextPage: Boolean!  endCursor: String }
  ${connections}
  ${agentTypes(paging)}

  type Organization { id: ID!  name: String!  urlKey: String! }
  type User { id: ID!  name: String!  isMe: Boolean!  organization: Organization!  teams(${paging}): TeamConnection! }
  type ActorBot { name: String }
  type ExternalUser { name: String! }
  type Team {
    id: ID!  key: String!  name: String!  states(${paging}): WorkflowStateConnection!
    gitAutomationStates(${paging}): GitAutomationStateConnection!
  }
  enum GitAutomationStates { draft start review mergeable merge }
  type GitAutomationTargetBranch { branchPattern: String!  isRegex: Boolean! }
  type GitAutomationState { event: GitAutomationStates!  state: WorkflowState  targetBranch: GitAutomationTargetBranch }
  type WorkflowState { id: ID!  name: String!  type: String!  color: String!  position: Float! }
  type IssueLabel { id: ID!  name: String!  color: String!  isGroup: Boolean!  retiredBy: User }
  type Project { id: ID!  name: String!  url: String!  trashed: Boolean  teams(${paging}): TeamConnection! }
  type Cycle { id: ID!  name: String  number: Float!  startsAt: DateTime! }
  type Attachment { id: ID!  title: String!  subtitle: String  url: String!  sourceType: String }
  type AttachmentPayload { success: Boolean!  attachment: Attachment! }
  type IssueRelation { id: ID!  type: String!  issue: Issue!  relatedIssue: Issue! }
  type Issue { ${issueFields} }
  type IssueSearchResult { ${issueFields} }
  type IssueSearchPayload { nodes: [IssueSearchResult!]!  pageInfo: PageInfo! }
  type DocumentSearchResult { id: ID!  title: String!  content: String  url: String!  updatedAt: DateTime! }
  type DocumentSearchPayload { nodes: [DocumentSearchResult!]!  pageInfo: PageInfo! }
  type Comment {
    id: ID!  body: String!  url: String!  createdAt: DateTime!  updatedAt: DateTime!  archivedAt: DateTime
    parentId: String  issue: Issue  user: User  botActor: ActorBot  externalUser: ExternalUser
  }

  input IDComparator { eq: ID  neq: ID  in: [ID!]  nin: [ID!] }
  input IssueIDComparator { eq: ID  neq: ID  in: [ID!]  nin: [ID!] }
  input StringComparator { eq: String  neq: String  in: [String!]  nin: [String!] }
  input BooleanComparator { eq: Boolean  neq: Boolean }
  input DateComparator { gt: DateTimeOrDuration  gte: DateTimeOrDuration  lt: DateTimeOrDuration  lte: DateTimeOrDuration }
  input NullableUserFilter { id: IDComparator  isMe: BooleanComparator }
  input NullableProjectFilter { id: IDComparator }
  input TeamFilter { id: IDComparator  key: StringComparator }
  input NullableTeamFilter { id: IDComparator  null: Boolean }
  input IssueLabelFilter { or: [IssueLabelFilter!]  team: NullableTeamFilter }
  input WorkflowStateFilter { id: IDComparator  type: StringComparator }
  input IssueFilter {
    and: [IssueFilter!]  or: [IssueFilter!]  id: IssueIDComparator  createdAt: DateComparator  updatedAt: DateComparator
    assignee: NullableUserFilter  creator: NullableUserFilter  state: WorkflowStateFilter  team: TeamFilter
    project: NullableProjectFilter
  }

  type Query {
    viewer: User!
    issue(id: String!): Issue!
    issues(filter: IssueFilter, ${paging}): IssueConnection!
    issueVcsBranchSearch(branchName: String!): Issue
    comment(id: String): Comment!
    project(id: String!): Project!
    issueLabels(filter: IssueLabelFilter, ${paging}): IssueLabelConnection!
    team(id: String!): Team!
    teams(${paging}): TeamConnection!
    searchIssues(term: String!, ${paging}): IssueSearchPayload!
    searchDocuments(term: String!, ${paging}): DocumentSearchPayload!
  }

  input IssueCreateInput {
    id: String  teamId: String!  title: String  description: String  priority: Int
    stateId: String  assigneeId: String  parentId: String  projectId: String  labelIds: [String!]
  }
  input IssueBatchCreateInput { issues: [IssueCreateInput!]! }
  input ProjectCreateInput { id: String  name: String!  teamIds: [String!]!  description: String  content: String }
  input IssueLabelCreateInput { id: String  name: String!  teamId: String }
  enum IssueRelationType { blocks duplicate related }
  input IssueRelationCreateInput { id: String  type: IssueRelationType!  issueId: String!  relatedIssueId: String! }
  input IssueUpdateInput { title: String  description: String  priority: Int  stateId: String  assigneeId: String }
  input CommentCreateInput { id: String  issueId: String  body: String  doNotSubscribeToIssue: Boolean }
  input CommentUpdateInput { body: String }
  type IssueArchivePayload { success: Boolean!  entity: Issue }
  type IssuePayload { success: Boolean!  issue: Issue }
  type UploadFileHeader { key: String!  value: String! }
  type UploadFile { uploadUrl: String!  assetUrl: String!  headers: [UploadFileHeader!]! }
  type UploadPayload { success: Boolean!  uploadFile: UploadFile }
  type CommentPayload { success: Boolean!  comment: Comment! }
  type IssueBatchPayload { success: Boolean!  issues: [Issue!]! }
  type ProjectPayload { success: Boolean!  project: Project }
  type IssueLabelPayload { success: Boolean!  issueLabel: IssueLabel! }
  type DeletePayload { success: Boolean! }
  type IssueRelationPayload { success: Boolean! }

  type Mutation {
    attachmentLinkURL(id: String, issueId: String!, url: String!, title: String): AttachmentPayload!
    issueBatchCreate(input: IssueBatchCreateInput!): IssueBatchPayload!
    projectCreate(input: ProjectCreateInput!): ProjectPayload!
    issueLabelCreate(input: IssueLabelCreateInput!): IssueLabelPayload!
    issueRelationCreate(input: IssueRelationCreateInput!): IssueRelationPayload!
    issueCreate(input: IssueCreateInput!): IssuePayload!
    issueUpdate(id: String!, input: IssueUpdateInput!): IssuePayload!
    issueDelete(id: String!): IssueArchivePayload!
    issueUnarchive(id: String!): IssueArchivePayload!
    commentCreate(input: CommentCreateInput!): CommentPayload!
    fileUpload(contentType: String!, filename: String!, size: Int!): UploadPayload!
    commentDelete(id: String!): DeletePayload!
    commentUpdate(id: String!, input: CommentUpdateInput!): CommentPayload!
  }
`);
