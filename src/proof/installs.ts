import { existsSync } from 'node:fs';
import { rename, utimes } from 'node:fs/promises';
import { join, relative } from 'node:path';
import * as z from 'zod';
import { hasCode, makeFolder, PRIVATE_FOLDER, shortKey } from '../base/storage/files';
import { statsOf } from '../base/storage/signature';
import { createStore } from '../base/storage/store';
import { moveFile } from '../base/storage/whole-files';
import { entriesIn } from '../shell/draft/tree';
import { removeFolder } from '../shell/session/session-folder';
import type { Checker, Checking, Ran } from './checker';
import { type Checkout, type CleanCheckout, inCleanCheckout } from './checkout';
import { findSetUp, givenSetUp, type SetUp } from './commands/find';
import { daysAgo, removeUnused } from './old-files';
import { type CheckRecord, checkSentence } from './records';
import { runCommand } from './run-command';

// The set-up command runs once for each set of dependency files, in a clean checkout. The packages that it leaves are
// then moved to a folder that no command can write to, and lent from there.

const KEPT = { installs: 3, days: 1 };
const [FILES, RECORD] = ['files', 'install'];

const installSchema = z.object({
  version: z.literal(1),
  /** From the repository's top. */
  paths: z.array(z.string()),
  /** The command left nothing else. Anything else may have been built from the source, so it is built again. */
  isWhole: z.boolean(),
  /** Some packages cannot be shared, so each checkout needs the whole command. */
  lacksPackages: z.boolean().optional(),
  log: z.string().optional(),
});
type Install = z.infer<typeof installSchema> & { folder: string };

/** The commit could not be set up, so nothing can be checked on it. */
export class SetUpFailed extends Error {
  constructor(
    readonly check: CheckRecord,
    readonly blockedHosts: string[] = [],
  ) {
    super(checkSentence(check));
  }
}

async function setUpAt(checking: Checking, commit: string): Promise<SetUp | undefined> {
  const { givenSetUp: command, machine } = checking;
  const tree = await checking.filesAt(commit);
  if (command === undefined) return findSetUp(tree, machine);
  return command ? givenSetUp(command, tree, machine) : undefined;
}

/** Makes sure that what the commit needs is installed, and gives the record of that. Throws `SetUpFailed`. */
export async function ensureInstalled(checker: Checker, commit: string): Promise<CheckRecord[]> {
  const setUp = await setUpAt(checker, commit);
  return setUp ? [recordOf(setUp, await installOf(checker, commit, setUp))] : [];
}

/** Gives the checkout what the commit needs. Throws `SetUpFailed`. */
export async function installInto(checker: Checker, checkout: Checkout, commit: string): Promise<void> {
  const setUp = await setUpAt(checker, commit);
  if (!setUp) return;
  const { folder, paths, isWhole, lacksPackages } = await installOf(checker, commit, setUp);
  if (paths.length > 0) checkout.lend({ folder: join(folder, FILES), paths });
  // A command that leaves no packages does its work somewhere else, where it does not last.
  if (paths.length === 0 || lacksPackages) await run(checker, checkout, setUp.command);
  else if (!isWhole) await run(checker, checkout, setUp.rebuild ?? setUp.command);
}

/** Gives `use` a clean checkout that is set up. Throws `SetUpFailed`. */
export async function inReadyCheckout<T>(
  checker: Checker,
  commit: string,
  use: (checkout: CleanCheckout) => Promise<T>,
): Promise<T> {
  // First, since a compiler trusts what it has built for as long as that is newer than the source.
  await ensureInstalled(checker, commit);
  return inCleanCheckout(checker, commit, async (checkout) => {
    await installInto(checker, checkout, commit);
    return use(checkout);
  });
}

const recordOf = ({ command }: SetUp, { log }: Install): CheckRecord => ({
  kind: 'prepare',
  name: command,
  outcome: 'passed',
  message: 'Installed.',
  log,
});

async function run(checker: Checker, checkout: Checkout, command: string): Promise<Ran> {
  const ran = await runCommand(checker, checkout, command, { mayServe: true });
  const { name, outcome, message, output, log } = ran;
  if (outcome === 'passed') return ran;
  throw new SetUpFailed({ kind: 'prepare', name, outcome, message, output, log }, ran.blockedHosts);
}

async function installOf(checker: Checker, commit: string, setUp: SetUp): Promise<Install> {
  const { host, machine, isInPlace } = checker;
  const { ids } = await checker.filesAt(commit);
  const dependencyFiles = [...ids].filter(([path]) => setUp.dependsOn(path));
  const folder = join(host.installs, shortKey(JSON.stringify([setUp.command, dependencyFiles, machine.id, isInPlace])));
  return checker.inTurn(folder, async () => {
    const read = (): Promise<z.infer<typeof installSchema> | undefined> =>
      createStore(folder).read(RECORD, installSchema);
    const install = (await read()) ?? (await installAt(folder, checker, commit, setUp).then(read));
    if (!install) throw new Error(`The install in ${folder} cannot be read. Remove that folder.`);
    await utimes(folder, new Date(), new Date());
    return { ...install, folder };
  });
}

async function installAt(folder: string, checker: Checker, commit: string, setUp: SetUp): Promise<void> {
  await removeUnused(checker.host.installs, daysAgo(KEPT.days), KEPT.installs - 1);
  await inCleanCheckout(checker, commit, async (checkout) => {
    const { log } = await run(checker, checkout, setUp.command);
    await checkout.shell.close();
    const { top, folder: project } = checkout.worktree;
    const leftovers = await checkout.worktree.leftovers();
    const sorted = leftovers.map((path) => packagesAt(path, project, setUp, checker));
    const lacksPackages = leftovers.some((path, index) => !sorted[index] && setUp.isShared(path));
    const paths = sorted.flatMap((found) => found ?? []).map((path) => relative(top, join(project, path)));

    const unfinished = `${folder}-${crypto.randomUUID()}`;
    try {
      makeFolder(unfinished, PRIVATE_FOLDER);
      for (const path of paths) await moveFile(join(top, path), join(unfinished, FILES, path));
      await createStore(unfinished).write(RECORD, {
        version: 1,
        paths,
        isWhole: !sorted.includes(undefined),
        lacksPackages,
        log,
      });
      await rename(unfinished, folder);
    } catch (error) {
      // Another process has made the same install meanwhile.
      if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
    } finally {
      await removeFolder(unfinished);
    }
  });
}

/** What can be shared of something that the set-up left, or undefined if it holds anything else. */
function packagesAt(path: string, project: string, setUp: SetUp, { isInPlace }: Checking): string[] | undefined {
  const stats = statsOf(join(project, path));
  // A link could lead anywhere, and a virtual environment works only at the path where it was made.
  if (!stats || stats.isSymbolicLink() || (!isInPlace && existsSync(join(project, path, 'pyvenv.cfg'))))
    return undefined;
  if (setUp.isShared(path)) return [path];
  if (!stats.isDirectory()) return setUp.dependsOn(path) ? [] : undefined;
  const inside = entriesIn(join(project, path)).map(({ name }) => `${path}/${name}`);
  return inside.every((it) => setUp.isShared(it) && !statsOf(join(project, it))?.isSymbolicLink()) ? inside : undefined;
}
