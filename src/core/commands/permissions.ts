import * as z from 'zod';
import type { Store } from '../store';

const grantsSchema = z.object({
  version: z.literal(1),
  // A prefix that was allowed inside the sandbox asks again if the sandbox is ever gone.
  prefixes: z.array(z.object({ words: z.array(z.string()).min(1), sandboxed: z.boolean() })),
  envFiles: z.boolean(),
});

export type Grants = z.infer<typeof grantsSchema>;

const NOTHING: Grants = { version: 1, prefixes: [], envFiles: false };

/** What the user has allowed commands to do in one workspace. */
export interface Permissions {
  read(): Promise<Grants>;
  change(edit: (grants: Grants) => Partial<Grants>): Promise<void>;
}

/** They are kept with the user's own data, under the workspace's real paths, so a repository cannot add to them. */
export function storedPermissions(store: Store, roots: () => readonly string[]): Permissions {
  async function name(): Promise<string> {
    const paths = new TextEncoder().encode(JSON.stringify(roots().toSorted()));
    const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', paths));
    return `commands/${Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('')}`;
  }

  return {
    read: async () => (await store.read(await name(), grantsSchema)) ?? NOTHING,
    async change(edit) {
      await store.update(await name(), grantsSchema, (grants = NOTHING) => ({ ...grants, ...edit(grants) }));
    },
  };
}
