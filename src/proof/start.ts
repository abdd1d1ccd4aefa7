import { createQueues } from '../base/waiting';
import type { Checking } from './checker';
import { removeDeadCheckouts } from './checkout';
import { treeAt } from './tree';

const KEPT_TREES = 16;

type Options = Pick<Checking, 'host' | 'git' | 'ownerId' | 'givenSetUp'> & { isolated: boolean };

/** Call it with the owner's lock held. It also clears away what earlier checks have left. */
export async function startChecking({ isolated, ...given }: Options): Promise<Checking> {
  const { host, git } = given;
  const [problem] = await Promise.all([
    host.sandboxProblem(),
    removeDeadCheckouts(git, host.locks),
    host.evidence.removeOldEvidence(),
  ]);
  const hasSandbox = problem === undefined;
  const trees = new Map<string, ReturnType<Checking['filesAt']>>();

  return {
    ...given,
    isBare: isolated && !hasSandbox,
    isInPlace: hasSandbox && process.platform === 'linux',
    machine: host.machine(),
    runs: new Map(),
    filesAt(commit) {
      const tree = trees.get(commit) ?? treeAt(git, commit);
      trees.delete(commit);
      trees.set(commit, tree);
      for (const old of [...trees.keys()].slice(0, -KEPT_TREES)) trees.delete(old);
      return tree;
    },
    inTurn: createQueues(),
  };
}
