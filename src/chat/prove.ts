import type { Proved } from '../agent/journal/entries';
import { note } from '../agent/journal/journal';
import type { Report } from '../agent/tool';
import { Failure } from '../base/failure';
import { MAX_RESULT_BYTES } from '../base/limits';
import { isWithin } from '../base/paths';
import { quoted } from '../base/quoted';
import { shorten } from '../base/text';
import type { FileEdit } from '../git/objects';
import type { ProjectGit } from '../git/project-git';
import { slashed } from '../instructions/levels';
import type { Checker, ProofHost } from '../proof/checker';
import { staysUncommitted } from '../proof/checkout';
import { browserChecksIn } from '../proof/checks';
import { commandForTests } from '../proof/commands/find';
import { shownCheck } from '../proof/evidence-store';
import { changeBetween, judge, type Trial, type Verdict } from '../proof/judge';
import { projectCommands } from '../proof/project-commands';
import { checkSentence, evidenceOf } from '../proof/records';
import { LINTERS } from '../proof/results/linters';
import { startsTestRunner } from '../proof/results/reporting';
import { splitChange } from '../proof/rules/change';
import { readAgain, type Reader } from '../proof/second-reader';
import { startChecking } from '../proof/start';
import { evidenceFor, saveTested } from '../shell/draft/evidence';
import { stagedStates } from '../shell/draft/staged-files';
import type { FileStates } from '../shell/types';
import { stagedState } from '../workspace/changes/overlay';
import type { StagingArea } from '../workspace/changes/staging-area';
import type { Files } from '../workspace/tools/files';

const HEADLINES: Record<Verdict['status'], string> = {
  proven: 'Proven: fails without, passes with',
  pointed_out: 'Fails without, passes with. An expected value changed',
  waiting: 'Not proven',
  failed: 'Not proven',
};
const OUTPUT_CHARACTERS = 4_000;

export interface Prover extends Pick<Reader, 'modelId' | 'model' | 'limits'> {
  hostIn(root: string): ProofHost;
}

/** Judges the staged changes as a run's work is judged, against the user's files as they are. Nothing of theirs changes. */
export async function proveChanges(files: Files, prover: Prover, signal: AbortSignal, report: Report): Promise<void> {
  const { area, secrets } = files;
  const { journal } = area;
  const tooLarge = ({ name }: { name: string }): never => refuse(`${name} is too large for its move to be proven.`);
  const staged = await area.exclusively(() => stagedStates(area, undefined, tooLarge));
  const host = prover.hostIn(rootOf(area, staged));
  const [git, problem, chosen] = await Promise.all([host.git(), host.sandboxProblem(), host.commands.read()]);
  if (problem)
    throw new Failure('refused', `A proof needs the sandbox, and there is none here. ${problem}`, {
      code: 'cannot_start',
    });
  if (!git || !(await git.head()).commit)
    refuse('A proof needs a git repository with a commit. Run git init, and commit.');

  const ownerId = crypto.randomUUID();
  const lock = await host.locks.lock(ownerId);
  try {
    await secrets.refresh(signal);
    const checking = await startChecking({ host, git, ownerId, givenSetUp: chosen.setUp, isolated: false });
    const checker: Checker = { ...checking, signal, show: (activity, output) => report({ activity, output }) };
    const base = await commitUsersFiles(git, host.path, files, staged);
    const commit = await git.commitWith(base, editsIn(host.path, staged));
    const commands = await projectCommands(chosen, await checker.filesAt(base), checker.machine);
    if (commands.problem) refuse(commands.problem);
    const commits = { base, commit, checkCommands: commands.checks };
    const trial = { ...commits, earlierProofs: [], proof: await proofOf(checker, commits, area) };
    const verdict = await judge(
      checker,
      trial,
      () => Promise.resolve(),
      async (checks) => (await readAgain(checker, { ...prover, files, journal }, trial, checks)).record,
    );
    const proof = { ...shown(verdict, host), files: saveTested(journal, staged) };
    const details = shorten([...proof.reasons, evidenceOf(verdict.checks)].join('\n').trim(), MAX_RESULT_BYTES);
    const text = `The user had the staged changes checked. ${proof.headline}.${details && `\n${quoted('check_output', details)}`}`;
    journal.append(note(secrets.redact(text), { label: proof.headline, proof }));
  } finally {
    await lock?.release();
  }
}

function refuse(message: string): never {
  throw new Failure('refused', message);
}

function rootOf({ workspace }: StagingArea, staged: FileStates): string {
  if (staged.size === 0) refuse('Nothing is staged, so there is nothing to prove.');
  const root = workspace.rootPaths().find((path) => [...staged.keys()].every((file) => isWithin(path, file)));
  return root ?? refuse('The staged changes are in several folders of the workspace, and a proof is for one.');
}

const editsIn = (root: string, states: FileStates): FileEdit[] =>
  [...states].map(([file, state]) => ({ path: slashed(root, file), state }));

/** The user's files with their unsaved typing, as a commit on no branch. */
async function commitUsersFiles(git: ProjectGit, root: string, files: Files, staged: FileStates): Promise<string> {
  const { area, secrets } = files;
  const isLeftOut = (name: string): boolean => staysUncommitted(name, secrets);
  const onDisk = await git.commitCheckout(isLeftOut);
  const unsaved: FileStates = new Map();
  for (const file of area.workspace.unsavedFiles()) {
    if (isWithin(root, file) && !staged.has(file) && !isLeftOut(slashed(root, file)))
      unsaved.set(file, await stagedState(area, file));
  }
  return unsaved.size > 0 ? git.commitWith(onDisk, editsIn(root, unsaved)) : onDisk;
}

/** The narrowest check that covers the staged tests: one that the agent ran, or else one made for them. */
async function proofOf(
  checker: Checker,
  { base, commit, checkCommands }: Pick<Trial, 'base' | 'commit' | 'checkCommands'>,
  area: StagingArea,
): Promise<Trial['proof']> {
  const change = await changeBetween(checker, base, commit);
  const tests = (await splitChange(change, [])).tests.map(({ path }) => path);
  const files = tests.filter((path) => change.after.files.includes(path));
  const [browserCheck] = browserChecksIn(files);
  if (browserCheck) return { check: { browserCheck }, files };

  const ran = (await area.exclusively(() => evidenceFor(area)))
    .filter(({ folder, outcome }) => !folder && outcome !== 'unclear')
    .map(({ command }) => command);
  const naming = ran.filter((it) => files.some((file) => it.includes(file)) && !LINTERS.test(it));
  const areRunners = await Promise.all(naming.map((it) => startsTestRunner(it, change.after)));
  const command =
    naming[areRunners.lastIndexOf(true)] ??
    naming.at(-1) ??
    (files.length > 0 ? await commandForTests(files, change.after, checker.machine, checker.givenSetUp) : undefined) ??
    ran.findLast((it) => /test|spec\b/.test(it) && !LINTERS.test(it)) ??
    checkCommands[0];
  if (command) return { check: { command }, files };
  refuse('No test command was found. Have the agent run the test, or name one under Throughline: Project Commands.');
}

function shown({ status, reasons, checks }: Verdict, { evidence }: ProofHost): Omit<Proved, 'isCurrent'> {
  const ofChecks = new Set(checks.map(checkSentence));
  return {
    status,
    headline: HEADLINES[status],
    reasons: reasons.filter((reason) => !ofChecks.has(reason)),
    checks: checks.map((check) => ({
      ...shownCheck(check, evidence),
      output: check.output?.slice(-OUTPUT_CHARACTERS).toWellFormed(),
    })),
  };
}
