/** The largest file that the agent reads, searches or edits. */
export const MAX_FILE_BYTES = 10_000_000;

/** The most text in one tool result. */
export const MAX_RESULT_BYTES = 50_000;
