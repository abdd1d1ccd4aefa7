import * as z from 'zod';
import { spendSchema } from '../../base/cost';
import { failureInfoSchema } from '../../base/failure';
import type { Block, InputBlock, ToolDefinition } from '../model';

export const JOURNAL_VERSION = 1;

// The API's own objects go back to it untouched, so they are checked for their tag and never rebuilt.
const tagged = <T>(tag: string): z.ZodType<T> =>
  z.custom<T>((value) => typeof value === 'object' && value !== null && tag in value);

export const inputBlocksSchema = z.array(tagged<InputBlock>('type'));

/** A conversation keeps the prompt and tools that it began with, since the API rejects a changed prefix. */
export const headerSchema = z.object({
  version: z.literal(JOURNAL_VERSION),
  id: z.string(),
  createdAt: z.number(),
  system: z.string(),
  tools: z.array(tagged<ToolDefinition>('name')),
  issue: z.object({ id: z.string(), identifier: z.string(), title: z.string() }).optional(),
  /** The chat whose start this one shares, since the user went back to an earlier message in it. */
  rewoundFrom: z.string().optional(),
});
export type Header = z.infer<typeof headerSchema>;

/** The one line that the user sees for a tool call: "Edited src/server.ts +12 -1". */
const toolLineSchema = z.object({
  verb: z.string(),
  subject: z.string().optional(),
  /** The subject is a workspace file that a click can open. */
  isFile: z.boolean().optional(),
  /** The subject is a shell command. */
  isCommand: z.boolean().optional(),
  /** The command ran on the real files, where Undo does not reach. */
  isOnRealFiles: z.boolean().optional(),
  remark: z.string().optional(),
  added: z.number().optional(),
  removed: z.number().optional(),
});
export type ToolLine = z.infer<typeof toolLineSchema>;

/** The remarks of a call that was skipped. Stored journals mark it in no other way, so these codes never change. */
export const SKIPPED = { declined: 'declined', interrupted: 'interrupted' };

export const planStepSchema = z.object({
  text: z.string().trim().min(1),
  status: z.enum(['pending', 'doing', 'done']),
});
export type PlanStep = z.infer<typeof planStepSchema>;

/** Any words answer it. The options are only the likely ones. */
export const questionSchema = z.object({ text: z.string(), options: z.array(z.string()) });
export type Question = z.infer<typeof questionSchema>;

const endingSchema = z.object({
  reason: z.enum([
    'answered',
    'finished',
    // The agent asked something, and the next message answers it.
    'question',
    'stopped',
    'interrupted',
    'step_limit',
    'money_limit',
    'token_limit',
    'search_limit',
    'repeating',
    'truncated',
    'empty',
    'refused',
    'failed',
  ]),
  failure: failureInfoSchema.optional(),
  detail: z.string().optional(),
  /** The limit that was reached is one that the agent shares with others. */
  isShared: z.boolean().optional(),
});
export type Ending = z.infer<typeof endingSchema>;

/** A change to one file. Its text lives in snapshots beside the journal, named here by their keys. */
const changeRecordSchema = z.object({
  file: z.string(),
  base: z.string(),
  edits: z.string(),
});
export type ChangeRecord = z.infer<typeof changeRecordSchema>;

/** How a command went on the draft. `files` is the key of a snapshot that says what the staged files held. */
const ranSchema = z.object({
  command: z.string(),
  folder: z.string(),
  seconds: z.number(),
  /** `unclear` exited with 0, though a step failed or may have, or the draft was not just these changes. */
  outcome: z.enum(['passed', 'failed', 'unclear']),
  files: z.string(),
});
export type Ran = z.infer<typeof ranSchema>;

/** `isCurrent` is false once an edit or a rejection has made the changes differ from those that the command ran on. */
export type Evidence = Omit<Ran, 'files'> & { isCurrent: boolean };

/** How "Prove" judged the staged changes. `files` is as for a command. */
const provedSchema = z.object({
  status: z.enum(['proven', 'pointed_out', 'waiting', 'failed']),
  /** Those that no check gives. */
  reasons: z.array(z.string()),
  checks: z.array(
    z.object({
      title: z.string(),
      outcome: z.enum(['passed', 'failed', 'not_run']),
      message: z.string(),
      output: z.string().optional(),
      /** The file with all that it printed. */
      logFile: z.string().optional(),
    }),
  ),
  headline: z.string(),
  files: z.string(),
});
export type Proved = Omit<z.infer<typeof provedSchema>, 'files'> & { isCurrent: boolean };

/**
 * What a conversation does without, since the API refused it. Tools and options stay away. Thinking and images go from
 * the history so far, and the thinking goes with any of the others, since its signature covers them.
 */
const limitationSchema = z.object({
  tools: z.array(z.string()).optional(),
  images: z.boolean().optional(),
  options: z.boolean().optional(),
});
export type Limitation = z.infer<typeof limitationSchema>;

export const entrySchema = z.discriminatedUnion('type', [
  // Messages and notes are stored at once, and wait for the next `delivered` entry to join the history.
  z.object({
    type: z.literal('message'),
    text: z.string(),
    attachments: z.array(z.string()),
    content: inputBlocksSchema,
  }),
  z.object({
    type: z.literal('note'),
    content: inputBlocksSchema,
    /** What the user sees of it, if anything. */
    label: z.string().optional(),
    /** Survives compaction. */
    pinned: z.boolean().optional(),
    /** Keeps a working agent from ending before it has read this. */
    wakes: z.boolean().optional(),
    /** For a command that the user ran from the chat, which is shown as the agent's are. */
    command: z.object({ line: toolLineSchema, isError: z.boolean(), output: z.string() }).optional(),
    ran: ranSchema.optional(),
    proof: provedSchema.optional(),
    limitation: limitationSchema.optional(),
    /** The names and digests of the instruction files in it, so that each is given once. */
    instructions: z.array(z.string()).optional(),
    settlesInstall: z.boolean().optional(),
    /** It tells the model that "Plan first" is on, or off. */
    planFirst: z.boolean().optional(),
  }),
  z.object({ type: z.literal('started') }),
  z.object({ type: z.literal('delivered') }),
  z.object({
    type: z.literal('reply'),
    model: z.string(),
    content: z.array(tagged<Block>('type')),
    stopReason: z.string().nullable(),
    spend: spendSchema,
    /** Only kept replies join the history. */
    kept: z.boolean(),
  }),
  // By another agent, which worked for this conversation and whose own is not stored.
  z.object({ type: z.literal('spent'), spend: spendSchema }),
  z.object({ type: z.literal('call'), id: z.string(), line: toolLineSchema }),
  z.object({
    type: z.literal('result'),
    id: z.string(),
    content: inputBlocksSchema,
    isError: z.boolean(),
    line: toolLineSchema,
    plan: z.array(planStepSchema).optional(),
    /** The answer, if one comes, takes the place of `content` in the history. */
    question: questionSchema.optional(),
    ran: ranSchema.optional(),
  }),
  z.object({ type: z.literal('summary'), text: z.string() }),
  endingSchema.extend({ type: z.literal('end') }),
  z.object({
    type: z.literal('staged'),
    file: z.string(),
    change: changeRecordSchema.nullable(),
    /** The turn that made each part, for those that are older than this entry's turn. */
    turns: z.record(z.string(), z.number()).optional(),
    /** What git had checked out when the file's change was first staged. */
    head: z.string().optional(),
  }),
  // Written before the workspace is, with the change that would take the write back.
  z.object({ type: z.literal('writing'), turn: z.number(), undo: changeRecordSchema }),
  z.object({ type: z.literal('reviewed'), accepted: z.number(), rejected: z.number(), turn: z.number().optional() }),
  // `left` is what could not be taken back, and can be tried again.
  z.object({ type: z.literal('undone'), turn: z.number(), left: z.array(changeRecordSchema).optional() }),
  z.object({ type: z.literal('mode'), acceptEdits: z.boolean(), planFirst: z.boolean().optional() }),
]);
export type Entry = z.infer<typeof entrySchema>;
export type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>;
