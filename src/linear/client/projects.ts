import type { IssueLink } from '../issue';
import { inBatches, type Label, MAX_SUMMARY_LENGTH, type Project, type ProjectIssue, type Projects } from '../project';
import { unlessNotFound } from '../tracker';
import type { Client } from './client';
import { type Operation, operations, type Page } from './operations';
import { createLabels, createRelations, numbered, projectOperations } from './project-operations';

const IDS_IN_A_FILTER = 250;

interface Means extends Client {
  all: <T>(
    operation: Operation<Page<T>>,
    variables: Record<string, unknown>,
    signal: AbortSignal | undefined,
    firstPage?: Page<T>,
  ) => Promise<T[]>;
  redact: (text: string) => Promise<string>;
}

/** The issues of one batch can share their time. */
function byAge(a: ProjectIssue, b: ProjectIssue): number {
  return a.createdAt.localeCompare(b.createdAt) || a.identifier.localeCompare(b.identifier, 'en', { numeric: true });
}

export function linearProjects({ read, write, all, redact }: Means): Projects {
  const projects: Projects = {
    project: (id, signal) => unlessNotFound(read(projectOperations.project, { id }, signal)),
    async projectIssues(projectId, signal) {
      const issues = await all(
        projectOperations.projectIssues,
        { filter: { project: { id: { eq: projectId } } } },
        signal,
      );
      return issues.filter(({ trashed }) => !trashed).sort(byAge);
    },
    async issuesById(ids, signal) {
      const found: ProjectIssue[] = [];
      for (const some of inBatches(ids, IDS_IN_A_FILTER)) {
        found.push(...(await all(projectOperations.projectIssues, { filter: { id: { in: some } } }, signal)));
      }
      return found;
    },
    async blockersOf(ids, signal) {
      const blockers = new Map<string, IssueLink[]>();
      for (const some of inBatches([...new Set(ids)])) {
        const issues = await read(projectOperations.blockers, { filter: { id: { in: some } } }, signal);
        for (const { id, inverseRelations } of issues) {
          const relations = await all(operations.inverseRelations, { id }, signal, inverseRelations);
          blockers.set(
            id,
            relations.flatMap(({ type, other }) => (type === 'blocks' ? [other] : [])),
          );
        }
      }
      return blockers;
    },
    async labels(teamId, signal) {
      const filter = { or: [{ team: { id: { eq: teamId } } }, { team: { null: true } }] };
      const labels = await all(projectOperations.labels, { filter }, signal);
      return labels.filter(({ isGroup, retiredBy }) => !isGroup && !retiredBy).map(({ id, name }) => ({ id, name }));
    },

    async createProject(id, { teamId, ...texts }, signal) {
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
    async createIssues(batch, signal) {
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
    async createLabels(teamId, labels, signal) {
      const inputs = await Promise.all(labels.map(async ({ id, name }) => ({ id, teamId, name: await redact(name) })));
      const readBack = async (): Promise<Label[] | undefined> => {
        const found = (await projects.labels(teamId, signal)).filter(({ id }) => labels.some((it) => it.id === id));
        return found.length === labels.length ? found : undefined;
      };
      return write(createLabels(inputs.length), numbered(inputs), readBack, signal);
    },
    async createBlockings(blockings, signal) {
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
