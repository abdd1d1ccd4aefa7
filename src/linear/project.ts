import * as z from 'zod';
import { issueLinkSchema, MAX_TITLE_LENGTH, type NewIssue, teamSchema } from './issue';

export const META_TITLE = '[META] Project Progress Tracker';
/** Linear's limit for one batch. */
const BATCH_SIZE = 50;
export const MAX_SUMMARY_LENGTH = 255;

export const projectSchema = z.object({
  id: z.string(),
  name: z.string(),
  url: z.string(),
  trashed: z.boolean().nullable(),
  teams: z.array(teamSchema),
});
export type Project = z.infer<typeof projectSchema>;

export interface NewProject {
  name: string;
  teamId: string;
  /** Plain text of at most `MAX_SUMMARY_LENGTH` characters. */
  summary: string;
  /** Markdown. */
  content: string;
}

export const projectIssueSchema = issueLinkSchema.extend({
  url: z.string(),
  priority: z.number(),
  createdAt: z.string(),
  assignee: z.object({ id: z.string() }).nullable(),
  archivedAt: z.string().nullable(),
  trashed: z.boolean().nullable(),
});
export type ProjectIssue = z.infer<typeof projectIssueSchema>;

export interface Label {
  id: string;
  name: string;
}

export type BatchIssue = NewIssue & { id: string; labelIds: string[] };

export interface Blocking {
  id: string;
  blockerId: string;
  blockedId: string;
}

export const plannedIssueSchema = z.object({
  /** Comes from the title that it was first given, and outlasts edits. The issue's id is derived from it. */
  key: z.string(),
  title: z.string().min(1).max(MAX_TITLE_LENGTH),
  /** Markdown, with the test steps and acceptance criteria. */
  description: z.string(),
  priority: z.int().min(0).max(4),
  category: z.string().optional(),
  /** The keys of other issues, planned or in the project. */
  blockedBy: z.array(z.string()),
});
export type PlannedIssue = z.infer<typeof plannedIssueSchema>;

export function inBatches<T>(items: T[], size = BATCH_SIZE): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}
