import * as z from 'zod';
import { Failure } from '../base/failure';
import { escapeLinkText } from '../base/markdown';
import { shortKey } from '../base/storage/files';
import type { Store } from '../base/storage/store';
import { issueNameSchema } from '../linear/issue';
import { pullStateSchema } from './client/pulls';

/** What the body says of the work. */
const reportSchema = z.object({
  /** Markdown, which may be the model's. */
  summary: z.string(),
  /** What Throughline ran on this commit, and how it went, such as "Failed before, passes now". */
  checks: z.array(z.object({ name: z.string(), passed: z.boolean(), result: z.string().optional() })),
  /** Null for a model with no known price. Left out if no model did the work. */
  costUsd: z.number().nullish(),
  /** Why the work is not proven. With this, or with a failed check, the pull request is a draft. */
  unproven: z.string().optional(),
});
export type Report = z.infer<typeof reportSchema>;

export const mergeMethodSchema = z.enum(['squash', 'merge', 'rebase']);
export type MergeMethod = z.infer<typeof mergeMethodSchema>;

const checkSchema = z.object({
  name: z.string(),
  /** `waiting` is for a person's approval. */
  state: z.enum(['passed', 'failed', 'pending', 'waiting', 'skipped']),
  url: z.string().optional(),
  summary: z.string().optional(),
  /** For a job of GitHub Actions, which has a log. */
  jobId: z.number().optional(),
});
export type Check = z.infer<typeof checkSchema>;

const statusSchema = z.object({
  /** The head commit, which all of this is about. */
  commit: z.string(),
  /** `none` is not `passed`: nothing ran, or all of it was skipped. */
  ci: z.enum(['none', 'pending', 'failed', 'passed']),
  checks: z.array(checkSchema),
  review: z.enum(['none', 'required', 'changes_requested', 'approved']),
  openThreads: z.number(),
  /** The open threads in which someone else has the last word, and the requests for changes to this commit. */
  unanswered: z.number().default(0),
  /** `blocked` is by the repository's rules, or by being a draft. `unknown` lasts while GitHub works it out. */
  mergeability: z.enum(['unknown', 'mergeable', 'conflicts', 'behind', 'blocked', 'queued']),
  /** Those that the repository allows, with the user's usual one first. */
  mergeMethods: z.array(mergeMethodSchema),
  /** Changes whenever any of this does, or a review or a comment arrives. */
  revision: z.string(),
});
export type Status = z.infer<typeof statusSchema>;

const stageSchema = z.enum(['draft', ...pullStateSchema.options]);
export type Stage = z.infer<typeof stageSchema>;

const recordSchema = z.object({
  number: z.number(),
  url: z.string(),
  title: z.string(),
  branch: z.string(),
  base: z.string(),
  state: pullStateSchema,
  isDraft: z.boolean(),
  /** One, or a planned project's. `told` is the last stage that Linear has had. */
  issues: z.array(issueNameSchema.extend({ told: stageSchema.optional() })),
  /** Whose work it is: a chat's or an attempt's, with its id and its project's folder, or the user's own. */
  origin: z.object({
    kind: z.enum(['chat', 'run', 'user']),
    id: z.string().optional(),
    folder: z.string().optional(),
  }),
  /** The commit that Throughline last pushed, what it said of it, and whether it asked for a draft. */
  pushed: z.object({ commit: z.string(), report: reportSchema, asDraft: z.boolean() }),
  /** As last seen. */
  status: statusSchema.optional(),
});
export type PullRequest = z.infer<typeof recordSchema>;

export const stageOf = ({ state, isDraft }: PullRequest): Stage => (state === 'open' && isDraft ? 'draft' : state);

export const isAbout = (pull: PullRequest, issueId: string | undefined, chatId?: string): boolean =>
  pull.issues.some(({ id }) => id === issueId) || (chatId !== undefined && pull.origin.id === chatId);

/** Whether it is still open, or Linear has yet to hear how it ended. */
export const needsWatching = (pull: PullRequest): boolean =>
  pull.state === 'open' || pull.issues.some(({ told }) => told !== pull.state);

const documentSchema = z.object({ version: z.literal(1), pullRequests: z.array(recordSchema.loose()) });
const KEPT_ENDED = 200;

/** The pull requests that Throughline has opened in one repository. All clones, windows and processes share them. */
export interface Records {
  /** Newest first. */
  list(): Promise<PullRequest[]>;
  get(number: number): Promise<PullRequest>;
  save(number: number, change: (current: PullRequest | undefined) => PullRequest): Promise<PullRequest>;
  /** Runs a task while no other process runs one for this pull request. */
  exclusively<T>(number: number, task: () => Promise<T>): Promise<T>;
}

export function recordsIn(store: Store, site: string, repository: string): Records {
  const name = `pull-requests/${shortKey(`${site}/${repository.toLowerCase()}`)}`;
  const list = async (): Promise<PullRequest[]> => (await store.read(name, documentSchema))?.pullRequests ?? [];

  function among(all: PullRequest[], number: number): PullRequest {
    const found = all.find((it) => it.number === number);
    if (found) return found;
    throw new Failure('not_found', `Throughline has no record of pull request #${number} in ${repository}.`);
  }

  return {
    list,
    get: async (number) => among(await list(), number),
    async save(number, change) {
      const { pullRequests } = await store.update(name, documentSchema, (document) => {
        const before = document?.pullRequests ?? [];
        const current = before.find((it) => it.number === number);
        const all = [{ ...current, ...change(current) }, ...before.filter((it) => it !== current)];
        all.sort((a, b) => b.number - a.number);
        const forgotten = new Set(all.filter((it) => !needsWatching(it) && it.number !== number).slice(KEPT_ENDED));
        return { version: 1 as const, pullRequests: all.filter((it) => !forgotten.has(it)) };
      });
      return among(pullRequests, number);
    },
    exclusively: (number, task) => store.exclusively(`${name}-${number}`, task),
  };
}

/** In Markdown. */
export const linkTo = ({ number, url }: PullRequest): string =>
  `[${escapeLinkText(`Pull request #${number}`)}](${url})`;
