import { posix } from 'node:path';
import type { Checking } from '../../proof/checker';
import { browserChecksIn } from '../../proof/checks';
import { CHECK_SCRIPT, findChecks, INIT_SCRIPT } from '../../proof/commands/find';
import type { Trial } from '../../proof/judge';
import type { Proof } from '../../proof/records';
import type { Attempt } from '../records';
import { trailersIn } from './commits';

const CONFLICT_MARKER = /^(<{7}|>{7}) /m;

/** What to check of the attempt's commit, or the reason why it is not fit to be checked. */
export async function trialOf(checking: Checking, attempt: Attempt, runsChecks: string[]): Promise<Trial | string> {
  const { base = '', commit = '' } = attempt;
  if (attempt.uncommitted?.length)
    return `${attempt.uncommitted.join(' ')} Take that back, or say why the issue needs it.`;
  const [tree, trailers] = await Promise.all([checking.filesAt(commit), trailersIn(checking.git, base)]);
  for (const path of attempt.conflicts) {
    if (CONFLICT_MARKER.test((await tree.read(path)) ?? '')) return `${path} still has conflict markers.`;
  }
  const isSetUp = attempt.kind === 'set_up';
  const checkCommands = isSetUp ? (await findChecks(tree, checking.machine)).commands : runsChecks;
  if (checkCommands.length === 0) return `There is no ${CHECK_SCRIPT}.`;
  if (isSetUp && !tree.ids.has(INIT_SCRIPT)) return `There is no ${INIT_SCRIPT}.`;
  const named = isSetUp || attempt.isApproved ? undefined : attempt.submission?.proof;
  const earlierProofs = trailers.flatMap(({ proof }) => (proof && 'files' in proof ? proof.files : []));
  return { base, commit, checkCommands, earlierProofs, proof: named && proofAmong(tree.files, named) };
}

function proofAmong(files: string[], proof: Proof): Trial['proof'] {
  if ('command' in proof) return { check: { command: proof.command }, files: proof.files };
  const name = proof.browser_check;
  const path = browserChecksIn(files).find((it) => posix.parse(it).name.normalize() === name) ?? name;
  return { check: { browserCheck: path }, files: [path] };
}
