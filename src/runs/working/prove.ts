import { waitingInputs } from '../../agent/journal/history';
import { note } from '../../agent/journal/journal';
import { MAX_RESULT_BYTES } from '../../base/limits';
import { quoted } from '../../base/quoted';
import { shorten } from '../../base/text';
import type { ProjectGit } from '../../git/project-git';
import { type ActiveAttempt, conclude } from '../context';
import type { Attempt, CheckRecord } from '../records';
import { latestBase } from '../scheduling/branches';
import { checkTitle, evidenceOf } from '../text';
import { allPassed, type Checkout, inCleanCheckout, prepare, replay, runCommand } from './checks';
import { CHECK_SCRIPT, findCheckCommand, INIT_SCRIPT } from './commands';
import { trailersIn } from './commits';
import type { Conversation } from './conversation';
import { type IssueCheckout, pushAttempt } from './issue-checkout';
import { failsOnBase, proofFiles, type Trial } from './proof';
import { findWeakenings } from './weakening';

const MAX_REJECTIONS = 3;
const CONFLICT_MARKER = /^(<{7}|>{7}) /m;

/** Checks the submitted work, and sends it on to be merged, back to the model, or to a person. Approved work has no conversation. */
export async function prove(
  active: ActiveAttempt,
  checkout: IssueCheckout,
  conversation: Conversation | undefined,
): Promise<void> {
  const { attempt } = active;
  await commitSubmission(active.run.git, attempt, checkout);
  const conflicts = await mergeLatestBase(active, checkout);
  await pushAttempt(active.run, attempt);
  if (conversation && conflicts.length > 0) {
    // Others' work is not the model's mistake, so this costs it no attempt.
    const text = `Newer commits were merged in, and conflict with yours in ${conflicts.join(', ')}. Resolve that, keeping both sides' intent, and call finish_issue again.`;
    conversation.journal.append(note(text, { label: 'Newer commits conflict with the work' }));
    return active.save({ step: 'implement' });
  }

  await active.save({ checks: [] });
  const trial =
    conflicts.length > 0
      ? `It conflicts with newer commits in ${conflicts.join(', ')}.`
      : await trialOf(active.run.git, attempt, active.run.record.checkCommand);
  if (typeof trial === 'string') return turnDown(active, conversation, trial);
  if (trial.changes.length === 0 && !trial.proof && conversation && attempt.kind !== 'set_up')
    return conclude(active, 'waiting', 'Nothing was changed.');
  await runChecks(active, trial);
  const failed = attempt.checks.filter(({ outcome }) => outcome === 'failed');
  if (failed.length > 0) {
    const reason = failed.map((check) => `${checkTitle(check)}: ${check.message}`).join(' ');
    return turnDown(active, conversation, reason, evidenceOf(failed));
  }

  const doubts = await doubtsAbout(active.run.git, attempt, trial);
  // A note that came during the checks is still to be read.
  if (conversation && waitingInputs(conversation.journal.entries).some(({ type }) => type === 'message'))
    return active.save({ step: 'implement' });
  if (doubts.length > 0) await conclude(active, 'waiting', ...doubts);
  else if (attempt.mergesInto) await active.save({ step: 'merge' });
  else await conclude(active, 'proven');
}

/** Commits the work with its proof in the trailer, even if nothing else has changed since the last commit. */
async function commitSubmission(git: ProjectGit, attempt: Attempt, checkout: IssueCheckout): Promise<void> {
  const proof = attempt.isApproved ? undefined : attempt.submission?.proof;
  const latest = proof && (await trailersIn(git, attempt.commit ?? '')).find((trailer) => trailer.work === attempt.id);
  await checkout.commit({ isHandedIn: true, evenIfEmpty: JSON.stringify(latest?.proof) !== JSON.stringify(proof) });
}

async function mergeLatestBase(active: ActiveAttempt, checkout: IssueCheckout): Promise<string[]> {
  const { mergesInto } = active.attempt;
  if (!mergesInto) return [];
  const base = await latestBase(active.run, mergesInto);
  const conflicts = await checkout.bringIn(base, mergesInto);
  await active.save({ base });
  return conflicts;
}

/** What to check, or the reason why the work is not fit to be checked. */
async function trialOf(git: ProjectGit, attempt: Attempt, runsCheck: string | undefined): Promise<Trial | string> {
  const { base = '', commit = '' } = attempt;
  if (attempt.uncommitted?.length) return `${attempt.uncommitted.join(' ')} Take that back, or say why the issue needs it.`;
  for (const path of attempt.conflicts) {
    if (CONFLICT_MARKER.test((await git.read(commit, path)) ?? '')) return `${path} still has conflict markers.`;
  }
  const isSetUp = attempt.kind === 'set_up';
  const checkCommand = isSetUp ? await findCheckCommand(git, commit) : runsCheck;
  if (!checkCommand) return `There is no ${CHECK_SCRIPT}.`;
  if (isSetUp && (await git.read(commit, INIT_SCRIPT)) === undefined) return `There is no ${INIT_SCRIPT}.`;
  const proof = isSetUp || attempt.isApproved ? undefined : attempt.submission?.proof;
  return { base, commit, checkCommand, proof, changes: await git.changes(base, commit) };
}

async function runChecks(active: ActiveAttempt, trial: Trial): Promise<void> {
  const { attempt } = active;
  const { proof, commit, checkCommand } = trial;
  const add = (...checks: CheckRecord[]): Promise<void> => active.save({ checks: [...attempt.checks, ...checks] });

  const files = await inCleanCheckout(active, commit, async (checkout: Checkout) => {
    await add(...(await prepare(active, checkout, commit)));
    if (!allPassed(attempt.checks)) return undefined;
    const suite = await checkout.savedChecks();
    if (proof && 'command' in proof) await add(await runCommand(active, checkout, 'proof', proof.command));
    await add(await runCommand(active, checkout, 'check', checkCommand));
    const proofName = proof && 'browser_check' in proof ? proof.browser_check : undefined;
    for (const saved of suite)
      await add(await replay(active, checkout, saved.name === proofName ? 'proof' : 'browser', saved));
    return proof && proofFiles(proof, trial, suite);
  });
  const hasFailed = attempt.checks.some(
    ({ kind, outcome }) => outcome === 'failed' || (kind === 'proof' && outcome !== 'passed'),
  );
  if (proof && files && !hasFailed) await add(await failsOnBase(active, trial, proof, files));
}

/** The reasons why work that failed no check still needs a person's judgement. */
async function doubtsAbout(git: ProjectGit, attempt: Attempt, trial: Trial): Promise<string[]> {
  const unchecked = attempt.checks.filter(({ outcome }) => outcome === 'not_run');
  const notChecked = (checks: CheckRecord[]): string[] =>
    checks.map((it) => `Not checked: ${checkTitle(it)}. ${it.message}`);
  if (attempt.isApproved || attempt.kind === 'set_up')
    return notChecked(unchecked.filter(({ kind }) => kind !== 'browser'));
  return [
    ...(trial.proof ? [] : ['It has no proof, so nothing shows that it does what the issue asks.']),
    ...notChecked(unchecked),
    ...(attempt.browserProblem
      ? [`Not checked: the agent could not look at its work in a browser. ${attempt.browserProblem}`]
      : []),
    ...(await findWeakenings({ git, ...trial }, trial.changes)),
  ];
}

async function turnDown(
  active: ActiveAttempt,
  conversation: Conversation | undefined,
  reason: string,
  evidence = reason,
): Promise<void> {
  const { setbacks } = active.attempt;
  if (!conversation || setbacks.length >= MAX_REJECTIONS) return conclude(active, 'failed', reason);
  const text = `The work was turned down (${setbacks.length + 1} of ${MAX_REJECTIONS} times). Mend the cause, and call finish_issue again.`;
  conversation.journal.append(
    note(`${text}\n${quoted('check_output', shorten(evidence, MAX_RESULT_BYTES))}`, {
      label: `Turned down: ${reason}`,
    }),
  );
  await active.save({ setbacks: [...setbacks, reason], step: 'implement' });
}
