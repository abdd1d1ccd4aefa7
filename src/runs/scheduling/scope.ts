import * as z from 'zod';
import { folderKey } from '../../base/storage/folder-names';
import type { Store } from '../../base/storage/store';
import type { Issue } from '../../linear/issue';

const names = z.array(z.string());

/** Which issues are a folder's own. An issue must match one name of each kind that has any. */
export const scopeSchema = z.object({ team: names, project: names, label: names });
export type Scope = z.infer<typeof scopeSchema>;
export type ScopeKind = keyof Scope;
export const SCOPE_KINDS = scopeSchema.keyof().options;

type Placed = Pick<Issue, 'team' | 'project' | 'labels'>;

export interface ScopeChoice {
  read(): Promise<Scope | undefined>;
  save(scope: Scope): Promise<void>;
}

const storedSchema = z.object({ version: z.literal(1), scope: scopeSchema });

/** It is kept with the user's own data, for the editor and the command line alike. */
export function storedScope(store: Store, folder: string): ScopeChoice {
  const name = `run-scopes/${folderKey(folder)}`;
  return {
    read: async () => (await store.read(name, storedSchema))?.scope,
    async save(scope) {
      await store.update(name, storedSchema, () => ({ version: 1 as const, scope }));
    },
  };
}

export const isSameName = (a: string, b: string): boolean =>
  a.normalize().toLowerCase() === b.normalize().toLowerCase();

/** A team goes by its key. */
function namesOf({ team, project, labels }: Placed): Scope {
  return { team: [team.key], project: project ? [project.name] : [], label: labels.map(({ name }) => name) };
}

export function isInScope(issue: Placed, scope: Scope | undefined): boolean {
  const own = namesOf(issue);
  return SCOPE_KINDS.every(
    (kind) => !scope?.[kind].length || scope[kind].some((wanted) => own[kind].some((it) => isSameName(it, wanted))),
  );
}

/** The names of that kind among the issues, each with its number of issues, the commonest first. */
export function countNames(issues: Placed[], kind: ScopeKind): [name: string, count: number][] {
  const counts = new Map<string, number>();
  for (const name of issues.flatMap((issue) => namesOf(issue)[kind])) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].sort(([a, many], [b, more]) => more - many || a.localeCompare(b));
}

/** Such as "team ENG or OPS, and label backend". */
export function scopeText(scope: Scope): string {
  return SCOPE_KINDS.filter((kind) => scope[kind].length > 0)
    .map((kind) => `${kind} ${scope[kind].join(' or ')}`)
    .join(', and ');
}
