import { waitingInputs } from '../../agent/journal/history';
import { note } from '../../agent/journal/journal';
import { MAX_RESULT_BYTES } from '../../base/limits';
import { quoted } from '../../base/quoted';
import { shorten } from '../../base/text';
import { conclude, type Task } from '../context';
import type { CheckRecord } from '../records';
import { latestBase } from '../scheduling/branches';
import { checkTitle, evidenceOf } from '../text';
import { allPassed, inCleanCheckout, prepare, replay, runCommand, type Site } from './checks';
import { CHECK_SCRIPT, findCheckCommand, INIT_SCRIPT } from './commands';
import { stampsIn } from './commits';
import type { Conversation } from './conversation';
import { type Desk, publish } from './issue-checkout';
import { failsOnBase, proofFiles, type Trial } from './proof';
import { findWeakenings } from './weakening';

const MAX_SETBACKS = 3;
const CONFLICT_MARKER = /^(<{7}|>{7}) /m;

/** Step 5. Sends the work on to be merged, back to the model, or to a person. Approved work has no conversation. */
export async function prove(task: Task, desk: Desk, conversation: Conversation | undefined): Promise<void> {
  const { work } = task;
  await commitSubmission(task, desk);
  const conflicts = await catchUp(task, desk);
  await publish(task);
  if (conversation && conflicts.length > 0) {
    // Others' work is not the model's mistake, so this costs it no attempt.
    const text = `Newer commits were merged in, and conflict with yours in ${conflicts.join(', ')}. Resolve that, keeping both sides' intent, and call finish_issue again.`;
    conversation.journal.append(note(text, { label: 'Newer commits conflict with the work' }));
    return task.save({ step: 'implement' });
  }

  await task.save({ checks: [] });
  const trial =
    conflicts.length > 0 ? `It conflicts with newer commits in ${conflicts.join(', ')}.` : await trialOf(task);
  if (typeof trial === 'string') return turnDown(task, conversation, trial);
  if (trial.changes.length === 0 && !trial.proof && conversation && work.kind !== 'set_up')
    return conclude(task, 'waiting', 'Nothing was changed.');
  await runChecks(task, trial);
  const failed = work.checks.filter(({ outcome }) => outcome === 'failed');
  if (failed.length > 0) {
    const reason = failed.map((check) => `${checkTitle(check)}: ${check.message}`).join(' ');
    return turnDown(task, conversation, reason, evidenceOf(failed));
  }

  const doubts = await doubtsAbout(task, trial);
  // A note that came during the checks is still to be read.
  if (conversation && waitingInputs(conversation.journal.entries).some(({ type }) => type === 'message'))
    return task.save({ step: 'implement' });
  if (doubts.length > 0) await conclude(task, 'waiting', ...doubts);
  else if (work.mergesInto) await task.save({ step: 'merge' });
  else await conclude(task, 'proven');
}

/** Git must hold the proof, even if nothing else has changed since the last commit. */
async function commitSubmission({ run, work }: Task, desk: Desk): Promise<void> {
  const proof = work.isApproved ? undefined : work.submission?.proof;
  const latest = proof && (await stampsIn(run.git, work.commit ?? '')).find((stamp) => stamp.work === work.id);
  await desk.commit({ isHandedIn: true, evenIfEmpty: JSON.stringify(latest?.proof) !== JSON.stringify(proof) });
}

async function catchUp(task: Task, desk: Desk): Promise<string[]> {
  const { mergesInto } = task.work;
  if (!mergesInto) return [];
  const base = await latestBase(task.run, mergesInto);
  const conflicts = await desk.bringIn(base, mergesInto);
  await task.save({ base });
  return conflicts;
}

/** Gives the reason instead, if the work is not fit to be checked. */
async function trialOf({ run: { git, record }, work }: Task): Promise<Trial | string> {
  const { base = '', commit = '' } = work;
  for (const path of work.conflicts) {
    if (CONFLICT_MARKER.test((await git.read(commit, path)) ?? '')) return `${path} still has conflict markers.`;
  }
  const isSetUp = work.kind === 'set_up';
  const checkCommand = isSetUp ? await findCheckCommand(git, commit) : record.checkCommand;
  if (!checkCommand) return `There is no ${CHECK_SCRIPT}.`;
  if (isSetUp && (await git.read(commit, INIT_SCRIPT)) === undefined) return `There is no ${INIT_SCRIPT}.`;
  const proof = isSetUp || work.isApproved ? undefined : work.submission?.proof;
  return { base, commit, checkCommand, proof, changes: await git.changes(base, commit) };
}

async function runChecks(task: Task, trial: Trial): Promise<void> {
  const { work } = task;
  const { proof, commit, checkCommand } = trial;
  const add = (...checks: CheckRecord[]): Promise<void> => task.save({ checks: [...work.checks, ...checks] });

  const files = await inCleanCheckout(task, commit, async (site: Site) => {
    await add(...(await prepare(task, site, commit)));
    if (!allPassed(work.checks)) return undefined;
    const suite = await site.savedChecks();
    if (proof && 'command' in proof) await add(await runCommand(task, site, 'proof', proof.command));
    await add(await runCommand(task, site, 'check', checkCommand));
    const proofName = proof && 'browser_check' in proof ? proof.browser_check : undefined;
    for (const saved of suite)
      await add(await replay(task, site, saved.name === proofName ? 'proof' : 'browser', saved));
    return proof && proofFiles(proof, trial, suite);
  });
  const hasFailed = work.checks.some(
    ({ kind, outcome }) => outcome === 'failed' || (kind === 'proof' && outcome !== 'passed'),
  );
  if (proof && files && !hasFailed) await add(await failsOnBase(task, trial, proof, files));
}

/** What stands between work that failed no check and Done. */
async function doubtsAbout({ run, work }: Task, trial: Trial): Promise<string[]> {
  const unchecked = work.checks.filter(({ outcome }) => outcome === 'not_run');
  const notChecked = (checks: CheckRecord[]): string[] =>
    checks.map((it) => `Not checked: ${checkTitle(it)}. ${it.message}`);
  if (work.isApproved || work.kind === 'set_up') return notChecked(unchecked.filter(({ kind }) => kind !== 'browser'));
  return [
    ...(trial.proof ? [] : ['It has no proof, so nothing shows that it does what the issue asks.']),
    ...notChecked(unchecked),
    ...(work.browserProblem
      ? [`Not checked: the agent could not look at its work in a browser. ${work.browserProblem}`]
      : []),
    ...(await findWeakenings({ git: run.git, ...trial }, trial.changes)),
  ];
}

async function turnDown(
  task: Task,
  conversation: Conversation | undefined,
  reason: string,
  evidence = reason,
): Promise<void> {
  const { setbacks } = task.work;
  if (!conversation || setbacks.length >= MAX_SETBACKS) return conclude(task, 'failed', reason);
  const text = `The work was turned down (${setbacks.length + 1} of ${MAX_SETBACKS} times). Mend the cause, and call finish_issue again.`;
  conversation.journal.append(
    note(`${text}\n${quoted('check_output', shorten(evidence, MAX_RESULT_BYTES))}`, {
      label: `Turned down: ${reason}`,
    }),
  );
  await task.save({ setbacks: [...setbacks, reason], step: 'implement' });
}
