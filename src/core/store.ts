import type * as z from 'zod';

/** Small JSON documents that belong to the user, named like `resources/<issue id>`. Every schema has a version. */
export interface Store {
  /** A document that does not fit the schema is set aside, never overwritten, and reads as missing. */
  read<T>(name: string, schema: z.ZodType<T>): Promise<T | undefined>;
  write(name: string, value: unknown): Promise<void>;
  /** Reads, changes and writes under a lock that other windows and processes respect. */
  update<T>(name: string, schema: z.ZodType<T>, change: (current: T | undefined) => T): Promise<T>;
  /** Removes the document, or all documents whose names start with `name/`. */
  remove(name: string): Promise<void>;
}
