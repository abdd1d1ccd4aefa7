import { posix } from 'node:path';
import { describeFailure } from '../../base/failure';
import type { Checkout } from '../../proof/checkout';
import { type ActiveAttempt, remark } from '../context';

/** A spec that is there to read in an issue's checkout. */
export interface Spec {
  name: string;
  text: string;
}

const isSameText = (a: string, b: string | undefined): boolean =>
  a.replaceAll('\r\n', '\n').trim() === b?.replaceAll('\r\n', '\n').trim();

/**
 * Gives the agent the newest of each spec. One that the user has not committed, or has edited since the base got it, is
 * copied in from their folder and stays out of the commits. So a copy of a committed one gets a name of its own.
 */
export async function copySpecsIn(
  { run, attempt }: ActiveAttempt,
  { workspace }: Checkout,
  base: string,
): Promise<Spec[]> {
  const { git, host: users } = run;
  async function newest(name: string): Promise<Spec | undefined> {
    const theirs = await users.workspace.resolve(name);
    if (users.secrets.withholds(theirs)) return undefined;
    const [text, committed] = [(await users.workspace.read(theirs.file))?.text, await git.read(base, name)];
    if (committed !== undefined) {
      // The user's checkout may simply be behind.
      const shared = await git.mergeBase('HEAD', base);
      const isUnedited =
        text === undefined || isSameText(text, committed) || isSameText(text, shared && (await git.read(shared, name)));
      if (isUnedited) return { name, text: committed };
    }
    if (text === undefined) return undefined;
    const copy = committed === undefined ? name : posix.join(posix.dirname(name), `edited-${posix.basename(name)}`);
    const { file } = await workspace.resolve(copy);
    await workspace.write(file, (await workspace.read(file))?.text, text);
    return { name: copy, text };
  }

  const specs: Spec[] = [];
  for (const name of attempt.mergesInto ? (run.project?.specs ?? []) : []) {
    try {
      const spec = await newest(name);
      if (spec) specs.push(spec);
    } catch (error) {
      await remark(run, `The spec ${name} cannot be given to the agent. ${describeFailure(error).message}`);
    }
  }
  return specs;
}
