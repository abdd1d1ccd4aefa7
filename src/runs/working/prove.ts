import { waitingInputs } from '../../agent/journal/history';
import { note } from '../../agent/journal/journal';
import { MAX_RESULT_BYTES } from '../../base/limits';
import { quoted } from '../../base/quoted';
import { shorten } from '../../base/text';
import type { ProjectGit } from '../../git/project-git';
import { checkAgain, judge, type Trial, type Verdict } from '../../proof/judge';
import { type CheckRecord, evidenceOf, inOrderShown } from '../../proof/records';
import { readAgain, type Reader } from '../../proof/second-reader';
import { type ActiveAttempt, checkerOf, conclude } from '../context';
import { limitsOf, moneyCap } from '../limits';
import type { Attempt } from '../records';
import { latestBase } from '../scheduling/branches';
import { trailersIn } from './commits';
import { type Conversation } from './conversation';
import { throwIfNotTheIssues } from './implement';
import { type IssueCheckout, pushAttempt } from './issue-checkout';
import { catchUp, unlessWeakened } from './round';
import { trialOf } from './trial';

const MAX_REJECTIONS = 3;

/** Checks the submitted work, and sends it on to be merged, back to the model, or to a person. Approved work has no conversation. */
export async function prove(
  active: ActiveAttempt,
  checkout: IssueCheckout,
  conversation: Conversation | undefined,
): Promise<void> {
  const { run, attempt, signal } = active;
  await commitSubmission(run.git, attempt, checkout);
  const trial = await trialOnLatestBase(active, checkout, conversation);
  if (!trial) return;
  const checker = checkerOf(run, signal, attempt.id);
  const onChecks = (checks: CheckRecord[]): Promise<void> => active.save({ checks });
  const { round } = attempt;
  if (round && round.before.commit === trial.commit)
    return active.save({ step: 'report', outcome: round.before.outcome, checks: round.before.checks });
  // A planned project's issue is merged already, so no commit is left on which its proof could fail.
  if (round && attempt.mergesInto) return checkProven(active, conversation, trial);
  await onChecks([]);
  if (!conversation || attempt.kind === 'set_up')
    return follow(active, conversation, withoutBrowser(await checkAgain(checker, trial, onChecks)));

  if (!trial.proof && (await run.git.changes(trial.base, trial.commit)).length === 0)
    return conclude(active, 'waiting', 'Nothing was changed.');
  const verdict = await judge(checker, trial, onChecks, (checks) => hearReader(active, conversation, trial, checks));
  const unseen = `Not checked: the agent could not look at its work in a browser. ${attempt.browserProblem ?? ''}`;
  const isUnseen = attempt.browserProblem !== undefined && verdict.status !== 'failed';
  await follow(
    active,
    conversation,
    isUnseen ? { ...verdict, status: 'waiting', reasons: [...verdict.reasons, unseen] } : verdict,
  );
}

/** Takes newer commits into work that was proven, and runs again what they could have broken. */
export async function proveAgain(
  active: ActiveAttempt,
  checkout: IssueCheckout,
  conversation: Conversation | undefined,
): Promise<void> {
  const trial = await trialOnLatestBase(active, checkout, conversation);
  if (trial) await checkProven(active, conversation, trial);
}

async function checkProven(active: ActiveAttempt, conversation: Conversation | undefined, trial: Trial): Promise<void> {
  const { run, attempt, signal } = active;
  const { round } = attempt;
  const checker = checkerOf(run, signal, attempt.id);
  const kept = (round?.before ?? attempt).checks.filter(({ kind }) => kind === 'proof_on_base' || kind === 'review');
  const verdict = await checkAgain(checker, trial, (checks) =>
    active.save({ checks: inOrderShown([...checks, ...kept]) }),
  );
  const checked = trial.proof ? verdict : withoutBrowser(verdict);
  await follow(active, conversation, round ? await unlessWeakened(checker, round, trial, checked) : checked);
}

/** A skeleton, and work that a person vouches for, do not wait for a browser that is not there. */
function withoutBrowser(verdict: Verdict): Verdict {
  const isOnlyBrowser = verdict.checks.every(({ kind, outcome }) => outcome === 'passed' || kind === 'browser');
  return verdict.status === 'waiting' && isOnlyBrowser ? { ...verdict, status: 'proven', reasons: [] } : verdict;
}

/** Commits the work with its proof in the trailer, even if nothing else has changed since the last commit. */
async function commitSubmission(git: ProjectGit, attempt: Attempt, checkout: IssueCheckout): Promise<void> {
  const proof = attempt.isApproved ? undefined : attempt.submission?.proof;
  const latest = proof && (await trailersIn(git, attempt.commit ?? '')).find((trailer) => trailer.work === attempt.id);
  await checkout.commit({ isHandedIn: true, evenIfEmpty: JSON.stringify(latest?.proof) !== JSON.stringify(proof) });
}

/** Merges the latest base in, and gives what is to be checked. Undefined if the work has been sent back instead. */
async function trialOnLatestBase(
  active: ActiveAttempt,
  checkout: IssueCheckout,
  conversation: Conversation | undefined,
): Promise<Trial | undefined> {
  const { run, attempt } = active;
  const conflicts = (await mergeLatestBase(active, checkout)).join(', ');
  await pushAttempt(run, attempt);
  if (conversation && conflicts) {
    // Others' work is not the model's mistake, so this costs it no attempt.
    const text = `Newer commits were merged in, and conflict with yours in ${conflicts}. Resolve that, keeping both sides' intent, and call finish_issue again.`;
    conversation.journal.append(note(text, { label: 'Newer commits conflict with the work' }));
    await active.save({ step: 'implement' });
    return undefined;
  }
  const trial = conflicts
    ? `It conflicts with newer commits in ${conflicts}.`
    : await trialOf(run.checking, attempt, run.record.checkCommands ?? []);
  if (typeof trial !== 'string') return trial;
  await active.save({ checks: [] });
  await turnDown(active, conversation, { reasons: [trial], checks: [] });
  return undefined;
}

async function mergeLatestBase(active: ActiveAttempt, checkout: IssueCheckout): Promise<string[]> {
  const { mergesInto, round } = active.attempt;
  const conflicts = round ? await catchUp(active, checkout, round) : [];
  if (!mergesInto) return conflicts;
  const base = await latestBase(active.run, mergesInto);
  conflicts.push(...(await checkout.bringIn(base, mergesInto)));
  await active.save({ base });
  return conflicts;
}

async function hearReader(
  active: ActiveAttempt,
  { journal, files }: Conversation,
  trial: Trial,
  checks: CheckRecord[],
): Promise<CheckRecord> {
  const { run, attempt } = active;
  await run.control.proceed(active.signal);
  const reader: Reader = {
    files,
    journal,
    modelId: run.options.model,
    model: () => run.host.model(run.options.model),
    limits: () => limitsOf(run.options, attempt.spend),
    caps: [run.cap],
  };
  const { record, ending } = await readAgain(checkerOf(run, active.signal, attempt.id), reader, trial, checks);
  throwIfNotTheIssues(ending);
  if (ending.isShared) throw moneyCap(run.cap);
  return record;
}

/** Takes the step that the verdict calls for. */
async function follow(active: ActiveAttempt, conversation: Conversation | undefined, verdict: Verdict): Promise<void> {
  const { status, reasons } = verdict;
  if (status === 'failed') return turnDown(active, conversation, verdict);
  // A note that came during the checks is still to be read.
  if (conversation && waitingInputs(conversation.journal.entries).some(({ type }) => type === 'message'))
    return active.save({ step: 'implement' });
  if (status === 'proven' && active.attempt.mergesInto) return active.save({ step: 'merge' });
  return conclude(active, status === 'waiting' ? status : 'proven', ...reasons);
}

async function turnDown(
  active: ActiveAttempt,
  conversation: Conversation | undefined,
  { reasons, checks }: Pick<Verdict, 'reasons' | 'checks'>,
): Promise<void> {
  const { setbacks } = active.attempt;
  const failed = checks.filter(({ outcome }) => outcome === 'failed');
  const reason = reasons.join(' ');
  // Where two models disagree, and every check has passed, a person decides.
  const isDisputed = failed.some(({ kind }) => kind === 'review');
  if (!conversation || setbacks.length >= MAX_REJECTIONS)
    return conclude(active, isDisputed ? 'waiting' : 'failed', reason);
  const text = `The work was turned down (${setbacks.length + 1} of ${MAX_REJECTIONS} times). Mend the cause, and call finish_issue again.`;
  const evidence = quoted('check_output', shorten(evidenceOf(failed) || reason, MAX_RESULT_BYTES));
  conversation.journal.append(note(`${text}\n${evidence}`, { label: `Turned down: ${reason}` }));
  await active.save({ setbacks: [...setbacks, reason], step: 'implement' });
}
