import { unlessNotFound } from '../../base/failure';
import { byAge, type IssueLink, type Standing } from '../issue';
import {
  type BatchIssue,
  type Blocking,
  inBatches,
  type Label,
  MAX_SUMMARY_LENGTH,
  type NewProject,
  type Project,
  type ProjectIssue,
} from '../project';
import type { Client } from './client';
import { type Operation, operations, type Page } from './operations';
import { createLabels, createRelations, numbered, projectOperations } from './project-operations';

const IDS_IN_A_FILTER = 250;

export interface PagingClient extends Client {
  all: <T>(
    operation: Operation<Page<T>>,
    variables: Record<string, unknown>,
    signal: AbortSignal | undefined,
    firstPage?: Page<T>,
  ) => Promise<T[]>;
  redact: (text: string) => Promise<string>;
}

export const blocking = (relations: { type: string; other: IssueLink }[]): IssueLink[] =>
  relations.filter(({ type }) => type === 'blocks').map(({ other }) => other);

/** Linear's projects, and writes in bulk. A create fails as a `conflict` when one of its ids is taken. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- `Tracker` is inferred from this.
export function linearProjects({ read, write, all, redact }: PagingClient) {
  const projects = {
    /** Undefined if it never existed, was purged, or is hidden from the user. */
    project: (id: string, signal?: AbortSignal) => unlessNotFound(read(projectOperations.project, { id }, signal)),
    /** Oldest first, with archived issues but without deleted ones. */
    async projectIssues(projectId: string, signal?: AbortSignal): Promise<ProjectIssue[]> {
      const filter = { project: { id: { eq: projectId } } };
      const issues = await all(projectOperations.projectIssues, { filter }, signal);
      return issues.filter(({ trashed }) => !trashed).sort(byAge);
    },
    /** Those that Linear still has, in the trash or not. */
    async issuesById(ids: string[], signal?: AbortSignal): Promise<ProjectIssue[]> {
      const found: ProjectIssue[] = [];
      for (const some of inBatches(ids, IDS_IN_A_FILTER)) {
        found.push(...(await all(projectOperations.projectIssues, { filter: { id: { in: some } } }, signal)));
      }
      return found;
    },
    /** The issues that block each of these, by its id. */
    async blockersOf(ids: string[], signal?: AbortSignal): Promise<Map<string, IssueLink[]>> {
      const blockers = new Map<string, IssueLink[]>();
      for (const some of inBatches([...new Set(ids)])) {
        const issues = await read(projectOperations.blockers, { filter: { id: { in: some } } }, signal);
        for (const { id, inverseRelations } of issues) {
          blockers.set(id, blocking(await all(operations.inverseRelations, { id }, signal, inverseRelations)));
        }
      }
      return blockers;
    },
    /** Of one batch of issues, by id. */
    async standings(ids: string[], signal?: AbortSignal): Promise<Map<string, Standing>> {
      const found = new Map<string, Standing>();
      const variables = { filter: { id: { in: ids } }, first: ids.length };
      for (const { comments, inverseRelations, ...issue } of await read(
        projectOperations.standings,
        variables,
        signal,
      )) {
        const { id } = issue;
        found.set(id, {
          ...issue,
          comments: await all<Standing['comments'][number]>(operations.comments, { id }, signal, comments),
          blockedBy: blocking(await all(operations.inverseRelations, { id }, signal, inverseRelations)),
        });
      }
      return found;
    },
    /** Those that an issue of the team can carry. */
    async labels(teamId: string, signal?: AbortSignal): Promise<Label[]> {
      const filter = { or: [{ team: { id: { eq: teamId } } }, { team: { null: true } }] };
      const labels = await all(projectOperations.labels, { filter }, signal);
      return labels.filter(({ isGroup, retiredBy }) => !isGroup && !retiredBy).map(({ id, name }) => ({ id, name }));
    },

    /** Returns the project if it exists already and is not deleted. */
    async createProject(id: string, { teamId, ...texts }: NewProject, signal?: AbortSignal): Promise<Project> {
      const [name, summary, content] = await Promise.all([
        redact(texts.name),
        redact(texts.summary),
        redact(texts.content),
      ]);
      const description = summary.slice(0, MAX_SUMMARY_LENGTH).toWellFormed();
      const readBack = async (): Promise<Project | undefined> => {
        const project = await projects.project(id, signal);
        return project?.trashed ? undefined : project;
      };
      const input = { id, name, description, content, teamIds: [teamId] };
      return write(projectOperations.createProject, { input }, readBack, signal);
    },
    /** One batch, all or nothing. Returns the issues if all of them exist already. */
    async createIssues(batch: BatchIssue[], signal?: AbortSignal): Promise<ProjectIssue[]> {
      const issues = await Promise.all(
        batch.map(async (issue) => {
          const [title, description] = await Promise.all([redact(issue.title), redact(issue.description ?? '')]);
          return { ...issue, title, description };
        }),
      );
      const readBack = async (): Promise<ProjectIssue[] | undefined> => {
        const found = await projects.issuesById(
          batch.map(({ id }) => id),
          signal,
        );
        return found.filter(({ trashed }) => !trashed).length === batch.length ? found : undefined;
      };
      return write(projectOperations.createIssues, { input: { issues } }, readBack, signal);
    },
    /** One request, which may land in part. */
    async createLabels(teamId: string, labels: Label[], signal?: AbortSignal): Promise<Label[]> {
      const inputs = await Promise.all(labels.map(async ({ id, name }) => ({ id, teamId, name: await redact(name) })));
      const readBack = async (): Promise<Label[] | undefined> => {
        const found = (await projects.labels(teamId, signal)).filter(({ id }) => labels.some((it) => it.id === id));
        return found.length === labels.length ? found : undefined;
      };
      return write(createLabels(inputs.length), numbered(inputs), readBack, signal);
    },
    /** One request, which may land in part. */
    async createBlockings(blockings: Blocking[], signal?: AbortSignal): Promise<void> {
      const inputs = blockings.map(({ id, blockerId, blockedId }) => ({
        id,
        type: 'blocks',
        issueId: blockerId,
        relatedIssueId: blockedId,
      }));
      const readBack = async (): Promise<unknown[] | undefined> => {
        const blockers = await projects.blockersOf(
          blockings.map(({ blockedId }) => blockedId),
          signal,
        );
        const landed = blockings.every((it) => blockers.get(it.blockedId)?.some(({ id }) => id === it.blockerId));
        return landed ? blockings : undefined;
      };
      await write(createRelations(inputs.length), numbered(inputs), readBack, signal);
    },
  };
  return projects;
}
