export interface Evaluation {
  /** What the code wrote to the console, also when it failed. */
  output: string;
  /** The last value, or the error. */
  result: string;
  failed: boolean;
}

/** Runs JavaScript that can reach nothing: no files, no network, no process, no earlier run. */
export type Interpreter = (code: string, signal: AbortSignal) => Promise<Evaluation>;
