import { rm } from 'node:fs/promises';
import { join } from 'node:path';

/** Runs a task with an index of its own in the git directory, so that the user's is not touched. */
export async function withTemporaryIndex<T>(
  gitDir: string,
  task: (call: { env: Record<string, string> }) => Promise<T>,
): Promise<T> {
  const index = join(gitDir, `index-${crypto.randomUUID()}`);
  try {
    return await task({ env: { GIT_INDEX_FILE: index } });
  } finally {
    await rm(index, { force: true });
  }
}
