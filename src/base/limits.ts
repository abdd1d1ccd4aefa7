/** The largest file that the agent reads, searches or edits. */
export const MAX_FILE_BYTES = 10_000_000;

/** The most issues that a run works on side by side. */
export const MAX_PARALLEL = 16;

/** The most text in one tool result. */
export const MAX_RESULT_BYTES = 50_000;

/** Larger secret files are state dumps and key stores, with more values than are worth matching. */
export const MAX_SECRET_FILE_BYTES = 256_000;

/** The most that one command's changes to the draft can come to, before and after, and still be staged. */
export const MAX_COLLECTED = { files: 5_000, bytes: 200_000_000 };

/** How hard a model can be asked to think, the least first. */
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];
