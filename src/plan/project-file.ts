import * as z from 'zod';
import { Failure } from '../base/failure';
import { plannedIssueSchema } from '../linear/project';

export const PROJECT_FILE = '.linear_project.json';
export const PROJECT_FILE_VERSION = 1;

const plannedSpecSchema = z.object({
  /** Relative to the project's root. */
  path: z.string(),
  fingerprint: z.string(),
  /** We wrote the file, from a spec that was unsaved or lay elsewhere. */
  isCopy: z.boolean().optional(),
});

const untickedSchema = plannedIssueSchema.pick({ key: true, title: true });
export type UntickedIssue = z.infer<typeof untickedSchema>;

/** What the user confirmed. It is saved before the first write to Linear and removed after the last. */
const unfinishedSchema = z.object({ fingerprint: z.string(), issues: z.array(plannedIssueSchema) });

/**
 * The Python harness has a model write this file, so only the project's id is insisted on, and other fields are kept.
 * What is ours sits under one name, the version too, where it cannot clash with a field that the model made up.
 */
export const projectFileSchema = z.looseObject({
  initialized: z.boolean().optional(),
  team_id: z.string().nullish(),
  project_id: z.string().trim().min(1),
  project_name: z.string().nullish(),
  /** An id, or an identifier such as ENG-51. */
  meta_issue_id: z.string().trim().nullish(),
  throughline: z
    .object({
      version: z.literal(PROJECT_FILE_VERSION),
      /** In the order in which they were planned. */
      specs: z.array(plannedSpecSchema),
      /** What the user left out of those plans. */
      unticked: z.array(untickedSchema).optional(),
      unfinished: unfinishedSchema.optional(),
    })
    .optional(),
});
export type ProjectFile = z.infer<typeof projectFileSchema>;

export interface SpecSource {
  /** The file's name, without folders. */
  name: string;
  text: string;
  /** Its absolute path, if it is on disk. */
  file?: string;
}

/** The root of a project on disk. */
export interface ProjectFolder {
  /** Its real path, which is its key. */
  path: string;
  /** Its other spellings, under which earlier versions stored what belongs to it. */
  otherPaths: string[];
  name: string;
  /** Undefined only when there is no file. One that is damaged is a `Failure`. */
  read(): Promise<ProjectFile | undefined>;
  /** Sets these fields and leaves the others as they are. */
  save(fields: Partial<ProjectFile>): Promise<void>;
  /** The spec's path from the root. One from outside is copied in first, over no file but one that `isOutdated`. */
  keepSpec(
    spec: SpecSource,
    isOutdated: (path: string, text: string) => boolean,
  ): Promise<{ path: string; isWritten: boolean }>;
}

/** The most that a spec may hold: about 2,000 features of the usual length. */
const MAX_SPEC_MEGABYTES = 4;

export function checkSpecSize(name: string, bytes: number): void {
  if (bytes <= MAX_SPEC_MEGABYTES * 1e6) return;
  throw new Failure('too_long', `${name} is over ${MAX_SPEC_MEGABYTES} MB. Split it, and plan one part at a time.`);
}
