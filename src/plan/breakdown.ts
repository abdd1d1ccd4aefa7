import * as z from 'zod';
import type { Progress } from '../agent/agent';
import { refuseAll } from '../agent/approval';
import { type AgentDefinition, buildAgent, taskJournal } from '../agent/definition';
import type { Ending } from '../agent/journal/entries';
import { endedInProse, entriesSince, note } from '../agent/journal/journal';
import { runAgent, spendIn } from '../agent/loop';
import { NO_SPEND, type Spend, totalTokens } from '../base/cost';
import { Failure, type FailureInfo } from '../base/failure';
import { dollars, oneLine, plural } from '../base/text';
import { type PlannedIssue, plannedIssueSchema } from '../linear/project';
import { derivedId } from '../linear/writes';
import { type Feature, toIssues } from './feature';
import type { Planner } from './planner';
import { SYSTEM, taskText } from './prompt';
import { listOf } from './spec/prose';
import type { Spec } from './spec/spec';
import { submitPlanTool, type SubmittedIssue } from './submit-plan';
import { normalised } from './titles';

const MAX_STEPS = 30;
const MAX_CORRECTIONS = 2;

const savedSchema = z.object({ version: z.literal(1), question: z.string(), issues: z.array(plannedIssueSchema) });

interface Job {
  spec: Spec;
  /** The titles that the project has or is about to have. */
  known: string[];
  /** The titles that the user has unticked before. */
  declined: string[];
  issueCount: number;
  again: boolean;
}

const savedName = (path: string): string => `breakdowns/${derivedId(path)}`;
const savedNames = ({ folder }: Pick<Planner, 'folder'>): string[] =>
  [folder.path, ...folder.otherPaths].map(savedName);

export async function forgetBreakdown(planner: Pick<Planner, 'folder' | 'store'>): Promise<void> {
  for (const name of savedNames(planner)) await planner.store.remove(name);
}

/** The folder's latest breakdown is kept, so that what a dry run showed is what gets created, and is paid for once. */
export async function breakDown(
  planner: Planner,
  job: Job,
  signal: AbortSignal,
): Promise<{ issues: PlannedIssue[]; remarks: string[]; spend: Spend }> {
  const question = derivedId(job.spec.fingerprint, job.issueCount, ...job.known);
  const stored = await Promise.all(savedNames(planner).map((name) => planner.store.read(name, savedSchema)));
  const kept = job.again ? undefined : stored.find((it) => it?.question === question);
  if (kept) {
    return {
      issues: kept.issues,
      remarks: ['This is the model’s earlier breakdown, at no new cost.'],
      spend: NO_SPEND,
    };
  }
  const { submitted, spend } = await askModel(planner, job, signal);
  const { issues, remarks } = toIssues(submitted.map(toFeature), job.known);
  if (issues.length > 0) await planner.store.write(savedName(planner.folder.path), { version: 1, question, issues });
  return { issues, remarks: [`Broken down by the model for ${costOf(spend)}.`, ...remarks], spend };
}

async function askModel(
  planner: Planner,
  { spec, known, declined, issueCount }: Job,
  signal: AbortSignal,
): Promise<{ submitted: SubmittedIssue[]; spend: Spend }> {
  const { redact } = planner.secrets;
  const submitted: SubmittedIssue[] = [];
  let corrections = 0;

  const submit = submitPlanTool((issues, more) => {
    const problems = problemsIn(issues, submitted, known);
    // Otherwise the last call of a reply could end the task with the issues of an earlier one missing.
    const wasRefused = entriesSince(journal.entries, 'reply').some((entry) => entry.type === 'result' && entry.isError);
    if (wasRefused) problems.push('An earlier call in this reply was turned down.');
    if (!more && submitted.length + issues.length + known.length === 0) problems.push('The list is empty.');
    if (problems.length > 0) {
      return { content: `${problems.join('\n')}\nNothing from this call was kept. Send it again.`, isError: true };
    }
    submitted.push(...issues);
    return { content: `Received. That makes ${plural(submitted.length, 'issue')}.`, finishes: !more };
  });
  const agent: AgentDefinition = {
    prompt: SYSTEM,
    tools: () => [submit],
    approver: refuseAll,
    limits: () => ({ ...planner.limits, steps: MAX_STEPS }),
    model: () => planner.model(),
    redact,
  };
  const journal = await taskJournal(agent, redact(taskText(spec.text, known, declined, issueCount)));

  function gatherNotes(): Promise<void> {
    const last = journal.entries.findLast(({ type }) => type !== 'note');
    const isProse = endedInProse(journal);
    if ((isProse || (last?.type === 'result' && last.isError)) && ++corrections > MAX_CORRECTIONS) {
      throw new Failure(
        'refused',
        'The model gave no usable list of issues in three tries. Try again, or tag the features.',
      );
    }
    if (isProse) journal.append(note('Finish by calling submit_plan, with `more` false.', { wakes: true }));
    return Promise.resolve();
  }

  function onProgress(progress: Progress): void {
    const soFar =
      submitted.length > 0
        ? `: ${plural(submitted.length, 'issue')} so far, for ${costOf(spendIn(journal.entries))}`
        : '';
    if (progress.type === 'retrying') planner.onProgress({ text: `${progress.failure.message} Trying again` });
    if (progress.type === 'requesting') planner.onProgress({ text: `The model is studying the spec${soFar}` });
    if (progress.type === 'call') planner.onProgress({ text: `The model is writing issues${soFar}` });
  }

  const ending = await runAgent(await buildAgent(agent, { journal, onProgress, gatherNotes }, undefined), signal);
  signal.throwIfAborted();
  const spend = spendIn(journal.entries);
  if (ending.reason === 'finished') return { submitted, spend };
  const failure: FailureInfo = ending.failure ?? { kind: 'refused', message: whyUnfinished(ending) };
  const { kind, message, ...details } = failure;
  throw new Failure(kind, totalTokens(spend) > 0 ? `${message} The attempt cost ${costOf(spend)}.` : message, details);
}

function problemsIn(issues: SubmittedIssue[], earlier: SubmittedIssue[], known: string[]): string[] {
  const problems: string[] = [];
  const titles = new Set(earlier.map(({ title }) => normalised(title)));
  for (const { title } of issues) {
    if (titles.has(normalised(title))) problems.push(`Two issues are called "${title}".`);
    titles.add(normalised(title));
  }
  for (const title of known) titles.add(normalised(title));
  for (const blocker of issues.flatMap((issue) => issue.blocked_by)) {
    if (!titles.has(normalised(blocker))) problems.push(`blocked_by names "${blocker}", which is no issue's title.`);
  }
  return problems;
}

function toFeature(issue: SubmittedIssue): Feature {
  const steps = issue.test_steps.map((step) => step.replace(/^\d+[.)]\s+/, ''));
  return {
    title: oneLine(issue.title),
    description: issue.description,
    sections: [],
    priority: issue.priority,
    category: oneLine(issue.category),
    steps: listOf(steps, (index) => `${index + 1}. `),
    criteria: listOf(issue.acceptance_criteria, () => '- [ ] '),
    aliases: [],
    blockers: issue.blocked_by,
    blocks: [],
  };
}

function costOf(spend: Spend): string {
  return spend.usd === null ? plural(totalTokens(spend), 'token') : dollars(spend.usd, { inCents: true });
}

function whyUnfinished({ reason, detail }: Ending): string {
  if (reason === 'refused') return `The model declined to break this spec down. ${detail ?? 'Another model may not.'}`;
  return reason === 'money_limit' || reason === 'token_limit'
    ? 'The breakdown reached your spending limit before it was complete. Raise the limit, or split the spec.'
    : 'The model did not finish its list of issues. Try again, or split the spec.';
}
