import * as z from 'zod';
import { teamSchema } from '../issue';
import { type Label, projectIssueSchema, projectSchema } from '../project';
import {
  ISSUE as WHOLE_ISSUE,
  LINK,
  listedIssue,
  LISTS,
  nodes,
  operation,
  type Operation,
  page,
  paged,
  relation,
} from './operations';

const PROJECT = 'id name url trashed teams(first: 50) { nodes { id key name } }';
const ISSUE = `${LINK} url priority createdAt archivedAt trashed assignee { id }`;

const project = projectSchema.extend({ teams: nodes(teamSchema) });
const label = z.object({ id: z.string(), name: z.string() });

/** Linear has no batch for these, but runs a request's mutations in turn. The variables are `input0`, `input1`… */
function repeated<T>(
  count: number,
  inputType: string,
  mutation: string,
  fields: string,
  each: z.ZodType<T>,
): Operation<T[]> {
  const names = Array.from({ length: count }, (_, index) => `input${index}`);
  return {
    query: `mutation (${names.map((name) => `$${name}: ${inputType}!`).join(', ')}) {
      ${names.map((name) => `${name}: ${mutation}(input: $${name}) { ${fields} }`).join('\n')}
    }`,
    reply: z.record(z.string(), each).transform((results) => Object.values(results)),
  };
}

export function numbered(inputs: object[]): Record<string, object> {
  return Object.fromEntries(inputs.map((input, index) => [`input${index}`, input]));
}

export const projectOperations = {
  project: operation(`query ($id: String!) { result: project(id: $id) { ${PROJECT} } }`, project),
  projectIssues: operation(
    `query ($filter: IssueFilter!, $after: String) {
      result: issues(filter: $filter, first: 250, after: $after, includeArchived: true) { ${paged(ISSUE)} }
    }`,
    page(projectIssueSchema),
  ),
  blockers: operation(
    `query ($filter: IssueFilter!) {
      result: issues(filter: $filter, first: 50, includeArchived: true) {
        nodes { id inverseRelations(first: 20) { ${paged(LISTS.inverseRelations)} } }
      }
    }`,
    nodes(z.object({ id: z.string(), inverseRelations: page(relation) })),
  ),
  standings: operation(
    `query ($filter: IssueFilter!, $first: Int!) {
      result: issues(filter: $filter, first: $first, includeArchived: true) {
        nodes {
          ${WHOLE_ISSUE} labels(first: 25) { nodes { name color } }
          comments(first: 25) { ${paged('id body')} } inverseRelations(first: 10) { ${paged(LISTS.inverseRelations)} }
        }
      }
    }`,
    nodes(
      listedIssue.extend({
        comments: page(z.object({ id: z.string(), body: z.string() })),
        inverseRelations: page(relation),
      }),
    ),
  ),
  labels: operation(
    `query ($filter: IssueLabelFilter!, $after: String) {
      result: issueLabels(filter: $filter, first: 250, after: $after) { ${paged('id name isGroup retiredBy { id }')} }
    }`,
    page(label.extend({ isGroup: z.boolean(), retiredBy: z.object({ id: z.string() }).nullable() })),
  ),

  createProject: operation(
    `mutation ($input: ProjectCreateInput!) { result: projectCreate(input: $input) { project { ${PROJECT} } } }`,
    z.object({ project }).transform((payload) => payload.project),
  ),
  createIssues: operation(
    `mutation ($input: IssueBatchCreateInput!) { result: issueBatchCreate(input: $input) { issues { ${ISSUE} } } }`,
    z.object({ issues: z.array(projectIssueSchema) }).transform((payload) => payload.issues),
  ),
};

export function createLabels(count: number): Operation<Label[]> {
  const payload = z.object({ issueLabel: label }).transform(({ issueLabel }) => issueLabel);
  return repeated(count, 'IssueLabelCreateInput', 'issueLabelCreate', 'issueLabel { id name }', payload);
}

export function createRelations(count: number): Operation<unknown[]> {
  const payload = z.object({ success: z.literal(true) });
  return repeated(count, 'IssueRelationCreateInput', 'issueRelationCreate', 'success', payload);
}
