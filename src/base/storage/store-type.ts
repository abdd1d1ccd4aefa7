import type * as z from 'zod';

/**
 * Small JSON documents that belong to the user, named like `resources/<issue id>`. Every schema has a version. One that
 * a newer version saved is never changed or removed, and the user is told of it.
 */
export interface Store {
  /** A damaged document or a newer one reads as missing. The next write sets a damaged one aside. */
  read<T>(name: string, schema: z.ZodType<T>): Promise<T | undefined>;
  /** For what can be done without, such as a cache: over a newer document it writes nothing. */
  write(name: string, value: unknown): Promise<void>;
  /** Reads, changes and writes under a lock that other windows and processes respect. Refuses a newer document. */
  update<T>(name: string, schema: z.ZodType<T>, change: (current: T | undefined) => T): Promise<T>;
  /** Removes the document, or all documents whose names start with `name/`. */
  remove(name: string): Promise<void>;
}
