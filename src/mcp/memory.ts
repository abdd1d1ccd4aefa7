import * as z from 'zod';
import { parseJson } from '../base/json';
import type { Store } from '../base/storage/store';
import type { Entry } from './entries';

/** Where a host keeps inputs and sign-ins. The editor's secret storage is one. */
export interface Vault {
  get(name: string): PromiseLike<string | undefined>;
  store(name: string, value: string): PromiseLike<void>;
  delete(name: string): PromiseLike<void>;
}

const secretSchema = z.object({ version: z.literal(1), value: z.string() });
const decisionSchema = z.object({ version: z.literal(1), isAllowed: z.boolean() });

/** For a host with no keychain: files that only the user can read. */
export const vaultIn = (store: Store): Vault => ({
  get: async (name) => (await store.read(`secrets/${name}`, secretSchema))?.value,
  store: (name, value) => store.replace(`secrets/${name}`, secretSchema, { version: 1, value }),
  delete: (name) => store.remove(`secrets/${name}`),
});

interface Slot<T> {
  read(): Promise<T | undefined>;
  write(value: T): Promise<void>;
}

/** What the user has said about one exact entry. It is kept with their own data, so a repository cannot add to it. */
export interface Memory {
  isAllowed: Slot<boolean>;
  secret<T>(kind: 'inputs' | 'sign-in', schema: z.ZodType<T>): Slot<T>;
  forget(): Promise<void>;
}

export function memoryOf({ key }: Entry, store: Store, vault: Vault): Memory {
  const decision = `mcp/${key}`;
  const nameOf = (kind: string): string => `mcp-${kind}-${key}`;
  return {
    isAllowed: {
      read: async () => (await store.read(decision, decisionSchema))?.isAllowed,
      write: (isAllowed) => store.replace(decision, decisionSchema, { version: 1, isAllowed }),
    },
    secret: (kind, schema) => ({
      read: async () => parseJson((await vault.get(nameOf(kind))) ?? '', schema),
      write: async (value) => vault.store(nameOf(kind), JSON.stringify(value)),
    }),
    async forget() {
      await Promise.all([store.remove(decision), vault.delete(nameOf('inputs')), vault.delete(nameOf('sign-in'))]);
    },
  };
}
