import * as z from 'zod';
import { sha256 } from '../../base/digest';
import type { Store } from '../../base/storage/store';
import type { Openings } from '../types';

const grantsSchema = z.object({
  version: z.literal(1),
  // A prefix that was allowed inside the sandbox asks again if the sandbox is ever gone.
  prefixes: z.array(z.object({ words: z.array(z.string()).min(1), sandboxed: z.boolean() })),
  envFiles: z.boolean(),
  ports: z.array(z.int()).optional(),
  paths: z.array(z.string()).optional(),
});

export type Grants = z.infer<typeof grantsSchema>;

const NOTHING: Grants = { version: 1, prefixes: [], envFiles: false };

export const openingsIn = ({ envFiles, ports = [], paths = [] }: Grants): Openings => ({ envFiles, ports, paths });

/** What the user has allowed commands to do in one workspace. */
export interface Permissions {
  read(): Promise<Grants>;
  change(edit: (grants: Grants) => Partial<Grants>): Promise<void>;
}

/** The workspace's permissions. They are kept with the user's own data, so a repository cannot add to them. */
export function storedPermissions(store: Store, roots: () => readonly string[]): Permissions {
  const name = (): string => `commands/${sha256(JSON.stringify(roots().toSorted()))}`;

  return {
    read: async () => (await store.read(name(), grantsSchema)) ?? NOTHING,
    async change(edit) {
      await store.update(name(), grantsSchema, (grants = NOTHING) => ({ ...grants, ...edit(grants) }));
    },
  };
}

export const portSchema = z.coerce.number().int().min(1).max(65_535);

export function allowPorts(permissions: Permissions, added: number[]): Promise<void> {
  return permissions.change(({ ports = [] }) => ({ ports: [...new Set([...ports, ...added])] }));
}
