import * as z from 'zod';
import { questionSchema } from '../agent/journal/entries';
import { spendSchema } from '../base/cost';
import { failureInfoSchema } from '../base/failure';
import { EFFORTS } from '../base/limits';
import { issueNameSchema, stateSchema } from '../linear/issue';
import { checkRecordSchema, proofSchema } from '../proof/records';
import { scopeSchema } from './scheduling/scope';

export const RECORD_VERSION = 1;

/** What the model says of its work. None of it counts until the program has checked it. */
const submissionSchema = z.object({
  summary: z.string(),
  proof: proofSchema.optional(),
  /** For whoever works on the project next. */
  notes: z.string().optional(),
  /** To a pull request's review threads and reviews, by their ids. */
  replies: z.array(z.object({ id: z.string(), text: z.string() })).optional(),
});
export type Submission = z.infer<typeof submissionSchema>;

const outcomeSchema = z.object({
  /**
   * `done` is merged. `proven` passed everything, and stays on its branch since it is not of a planned project,
   * or has changed an expected value.
   * `waiting` needs a person's judgement. `lost` was taken away by a person or another run.
   * `elsewhere` is not about this repository, and was put back.
   */
  status: z.enum(['done', 'proven', 'waiting', 'failed', 'lost', 'elsewhere']),
  reasons: z.array(z.string()),
});
export type Outcome = z.infer<typeof outcomeSchema>;

/** One turn of answering what a pull request asks for. */
const roundSchema = z.object({
  /** Counts from 1. `unattended` counts only those since a person last reviewed or pushed. */
  number: z.number(),
  unattended: z.number(),
  /** What this round and the earlier ones have taken on. Nothing starts a round twice. */
  causes: z.array(z.string()),
  /** The subject of its commit, and what the agent is told: in our words, and in other people's. */
  title: z.string(),
  task: z.string(),
  feedback: z.string(),
  /** What gets a reply. */
  threads: z.array(z.object({ id: z.string(), lastCommentId: z.string() })),
  reviews: z.array(z.string()),
  /** The branch that the pull request goes into, and whether it has to be merged in. */
  target: z.string(),
  hasConflicts: z.boolean(),
  /** The commit that the agent starts from, once others' commits are merged in. */
  start: z.string().optional(),
  /** The work as it was when the round began. */
  before: z.object({
    commit: z.string(),
    outcome: outcomeSchema,
    checks: z.array(checkRecordSchema),
    submission: submissionSchema.optional(),
  }),
});
export type Round = z.infer<typeof roundSchema>;

/** One attempt at one issue. It can span runs, since a run resumes what an earlier one left. */
export const attemptSchema = z.object({
  version: z.literal(RECORD_VERSION),
  id: z.uuid(),
  /** The run whose hand-off tells of it. */
  runId: z.uuid(),
  /** Setting a project up is done under its META issue. */
  kind: z.enum(['issue', 'regression', 'set_up']),
  issue: issueNameSchema.extend({ url: z.string(), teamId: z.string(), labels: z.array(z.string()).optional() }),
  /** The state that the issue had before a run took it. */
  stateBefore: stateSchema.pick({ id: true, name: true, type: true }).optional(),
  /** The integration branch, for an issue of a planned project. */
  mergesInto: z.string().optional(),
  branch: z.string(),
  startedAt: z.number(),
  endedAt: z.number().optional(),
  /** Each step is saved before it is taken, and can be taken twice. */
  step: z.enum(['claim', 'prepare', 'implement', 'prove', 'merge', 'report', 'ended']),
  /** The id of the comment that holds its claim. */
  claimId: z.string(),
  /** The attempt whose claim had lapsed, if it had passed its checks, and the commit that it was merging. */
  takesOver: z.object({ workId: z.string(), commit: z.string() }).optional(),
  /** How a regression fails. */
  evidence: z.string().optional(),
  /** The note that a person started it with, or sent it back with. */
  brief: z.string().optional(),
  /** What its agent asked. It then waits for a person, and the next attempt goes on with its conversation. */
  question: questionSchema.optional(),
  /** For the question that its conversation ended on, until that has it. */
  answer: z.string().optional(),
  journalId: z.uuid().optional(),
  /** Its changes are those from `base` to `commit`. */
  base: z.string().optional(),
  commit: z.string().optional(),
  /** Files in which bringing in a newer base left conflict markers. */
  conflicts: z.array(z.string()),
  /** A sentence for each change that its commit could not take, such as one inside a submodule. */
  uncommitted: z.array(z.string()).optional(),
  submission: submissionSchema.optional(),
  /** Why the model's browser did not start, if it asked for one in vain. */
  browserProblem: z.string().optional(),
  /** Of the latest commit. */
  checks: z.array(checkRecordSchema),
  /** One line for each time that the work was turned down. */
  setbacks: z.array(z.string()),
  spend: spendSchema,
  /** A person vouches for it, so it needs no proof. */
  isApproved: z.boolean(),
  outcome: outcomeSchema.optional(),
  /** As last seen. On a forge other than GitHub it has no number, and `url` is where to open it. */
  pullRequest: z
    .object({ number: z.number().optional(), url: z.string().optional(), state: z.enum(['open', 'merged', 'closed']) })
    .optional(),
  /** Why its pull request could not be opened, or waits for a person. */
  pullRequestProblem: z.string().optional(),
  /** The latest. A round takes an ended attempt through its steps again. */
  round: roundSchema.optional(),
  /** The note that a person wants to send it back with. It stays here if no new attempt could start. */
  note: z.string().optional(),
  /** What a person did with it afterwards. */
  decision: z.enum(['approved', 'sent_back', 'discarded']).optional(),
});
export type Attempt = z.infer<typeof attemptSchema>;

const runOptionsSchema = z.object({
  /** Only this issue: its id, identifier or URL. */
  issue: z.string().optional(),
  /** For that issue's agent. */
  note: z.string().optional(),
  /** In place of the folder's own. */
  scope: scopeSchema.optional(),
  /** The ids of the issues that the user ticked. No other is taken. */
  ticked: z.array(z.string()).optional(),
  /** The branch, tag or commit to start from, in place of the default branch. */
  base: z.string().optional(),
  /** The check command and the set-up command. Each is found from the project's files unless given. */
  check: z.string().optional(),
  setup: z.string().optional(),
  model: z.string(),
  effort: z.enum(EFFORTS).optional(),
  maxIterations: z.number().optional(),
  parallel: z.number(),
  /** `issueTokens` stands in for dollars when the model's price is unknown. */
  caps: z.object({ issueUsd: z.number(), runUsd: z.number(), issueTokens: z.number() }),
  push: z.boolean(),
  /** Opens a pull request for each finished issue, or one for a planned project. */
  pr: z.boolean().optional(),
  /** The machine is disposable, so commands may run even if there is no sandbox. */
  isolated: z.boolean(),
});
export type RunOptions = z.infer<typeof runOptionsSchema>;

const runEndingSchema = z.object({
  reason: z.enum([
    'finished',
    'nothing_ready',
    'not_ready',
    'max_iterations',
    'repeated_failures',
    'money_cap',
    'broken',
    'stopped',
    'interrupted',
    'failed',
  ]),
  /** Says which, in a sentence or two. */
  message: z.string(),
  failure: failureInfoSchema.optional(),
});
export type RunEnding = z.infer<typeof runEndingSchema>;

export const runSchema = z.object({
  version: z.literal(RECORD_VERSION),
  id: z.uuid(),
  startedAt: z.number(),
  endedAt: z.number().optional(),
  options: runOptionsSchema,
  step: z.enum(['start', 'set_up', 'check', 'work', 'ended']),
  /** With no failure, the user paused it. With no `until`, it waits for the user to resume it. */
  pause: z.object({ failure: failureInfoSchema.optional(), until: z.number().optional() }).optional(),
  project: z
    .object({ name: z.string(), url: z.string(), branch: z.string(), done: z.number(), total: z.number() })
    .optional(),
  /** What its work starts from, and what a planned project's branch takes in. */
  base: z.object({ name: z.string(), commit: z.string() }).optional(),
  /** As fixed when the run started. `checkCommand` is all of them in one line. */
  checkCommand: z.string().optional(),
  checkCommands: z.array(z.string()).optional(),
  setUpCommand: z.string().optional(),
  /** Of what was there before any work. */
  checks: z.array(checkRecordSchema),
  workIds: z.array(z.uuid()),
  /** What the user should know, in the order in which it came up. */
  remarks: z.array(z.string()),
  spend: spendSchema,
  ending: runEndingSchema.optional(),
});
export type Run = z.infer<typeof runSchema>;

/** The one step that brings a planned project's code to the user. */
export type Delivery = { step: 'merge' | 'open_pull_request' } | { step: 'review'; url: string };
