import * as z from 'zod';
import { Failure } from '../base/failure';
import { folderKey } from '../base/storage/folder-names';
import type { Store } from '../base/storage/store';
import type { ProjectGit } from '../git/project-git';
import { findChecks, findSetUp, type Machine } from './commands/find';
import { type Tree, treeAt } from './tree';

const choiceSchema = z.object({
  version: z.literal(1),
  /** Empty for none. */
  setUp: z.string().optional(),
  checks: z.array(z.string()).min(1).optional(),
});

/** The commands that the user has put in place of those that are found. */
type ChosenCommands = Omit<z.infer<typeof choiceSchema>, 'version'>;

export interface CommandChoice {
  read(): Promise<ChosenCommands>;
  /** A field that is there and undefined goes back to what is found. */
  change(changes: ChosenCommands): Promise<void>;
}

/** It is kept with the user's own data, for the editor and the command line alike. */
export function storedCommandChoice(store: Store, folder: string): CommandChoice {
  const name = `project-commands/${folderKey(folder)}`;
  return {
    read: async () => (await store.read(name, choiceSchema)) ?? {},
    async change(changes) {
      await store.update(name, choiceSchema, (current) => ({ ...current, ...changes, version: 1 as const }));
    },
  };
}

export interface ProjectCommands {
  setUp: string | undefined;
  checks: string[];
  /** Why the checks that were found cannot run on this machine, and the fix. */
  problem?: string;
}

export async function projectCommands(chosen: ChosenCommands, tree: Tree, machine: Machine): Promise<ProjectCommands> {
  const setUp = chosen.setUp ?? (await findSetUp(tree, machine))?.command;
  const found = chosen.checks
    ? { commands: chosen.checks, problem: undefined }
    : await findChecks(tree, machine, chosen.setUp);
  return { setUp: setUp || undefined, checks: found.commands, problem: found.problem };
}

/** The folder's commands as a run would have them at the commit, which by default is the user's. */
export async function committedCommands(
  host: { commands: CommandChoice; git(): Promise<ProjectGit | undefined>; machine(): Machine },
  commit?: string,
): Promise<ProjectCommands> {
  const git = await host.git();
  const at = commit ?? (await git?.head())?.commit;
  if (!git || !at) throw new Failure('refused', 'Commands are found from the committed files, and there are none.');
  return projectCommands(await host.commands.read(), await treeAt(git, at), host.machine());
}
