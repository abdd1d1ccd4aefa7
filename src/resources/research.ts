import type { Progress } from '../agent/agent';
import { refuseAll } from '../agent/approval';
import { type AgentDefinition, buildAgent, taskJournal } from '../agent/definition';
import type { Ending } from '../agent/journal/entries';
import { historyOf } from '../agent/journal/history';
import { endedInProse, note } from '../agent/journal/journal';
import { runAgent, spendIn } from '../agent/loop';
import { type Model } from '../agent/model';
import type { Spend } from '../base/cost';
import type { FailureInfo } from '../base/failure';
import type { Domains } from './domains';
import { ground, pageKey, usablePages } from './links';
import { SYSTEM } from './prompt';
import { searchesIn, searchFailure, searchTool, withSearchCap } from './searches';
import { type Resource, type Submission, submitResourcesTool } from './submit-resources';

const MAX_CORRECTIONS = 2;
const MAX_STEPS = 10;

export interface ResearchSettings {
  model: Model;
  maxSearches: number;
  domains: Domains;
  limits: { usd: number; tokens: number };
}

interface Research extends ResearchSettings {
  task: string;
  /** Addresses that must not come back. */
  dismissed: string[];
  redact: (text: string) => string;
  onProgress: (progress: Progress) => void;
}

/** `found` has at least one link. `empty` says why there is none. */
export type Answer =
  | { status: 'found'; links: Resource[] }
  | { status: 'empty'; message: string }
  | { status: 'failed'; failure: FailureInfo }
  | { status: 'stopped' };

/** Has the model search and choose. Whatever the answer, the spend is what it cost. */
export async function research(job: Research, signal: AbortSignal): Promise<{ answer: Answer; spend: Spend }> {
  const dismissed = new Set(job.dismissed.map(pageKey));
  let answer: Answer | undefined;
  let corrections = 0;

  /** Settles the answer, or returns what the model must put right. */
  function judge(submission: Submission): string | undefined {
    if (answer) return undefined;
    const verdict = assess(submission);
    if (typeof verdict !== 'string') answer = verdict;
    else if (corrections++ < MAX_CORRECTIONS) return verdict;
    else answer = refusal('The model gave no usable links in three tries, so none is shown. Try again.');
    return undefined;
  }

  function assess(submission: Submission): Answer | string {
    const searches = searchesIn(historyOf(journal.entries));
    const pages = usablePages(searches.pages, job.domains).filter(({ url }) => !dismissed.has(pageKey(url)));
    const links = 'resources' in submission ? ground(submission.resources, pages) : [];
    if (links.length > 0) return { status: 'found', links };
    if (searches.pending > 0) return 'Your search has not answered yet. Read its results, then call submit_resources.';
    if (searches.answered === 0) {
      const [error] = searches.errors;
      if (error) return { status: 'failed', failure: searchFailure(error) };
      return 'Search with web_search first, then call submit_resources. Only URLs from its results count.';
    }
    if (pages.length === 0) return { status: 'empty', message: whyNoPages(searches.pages.length, job) };
    if ('problem' in submission) return submission.problem;
    if (submission.resources.length === 0) return { status: 'empty', message: 'No search result fits this issue.' };
    const choices = pages.map(({ url }) => url).join('\n');
    return `None of those URLs can be used. Call submit_resources again with exact URLs from these results:\n${choices}`;
  }

  const submit = submitResourcesTool((submission) => {
    const correction = judge(submission);
    return correction ? { content: correction, isError: true } : { content: 'Received.', finishes: true };
  });
  const agent: AgentDefinition = {
    prompt: SYSTEM,
    tools: () => [searchTool(job.maxSearches, job.domains), submit],
    requiredTools: ['web_search'],
    approver: refuseAll,
    limits: () => ({ ...job.limits, steps: MAX_STEPS }),
    model: () => withSearchCap(job.model, job.maxSearches),
    redact: job.redact,
  };
  const journal = await taskJournal(agent, job.task);

  function gatherNotes(): Promise<void> {
    const correction = endedInProse(journal) && judge({ problem: 'Hand in your choice by calling submit_resources.' });
    if (correction) journal.append(note(correction, { wakes: true }));
    return Promise.resolve();
  }

  const conversation = { journal, onProgress: job.onProgress, gatherNotes };
  const ending = await runAgent(await buildAgent(agent, conversation, undefined), signal);
  return { answer: answer ?? unanswered(ending), spend: spendIn(journal.entries) };
}

function whyNoPages(found: number, { domains, dismissed }: Research): string {
  if (found > 0 && dismissed.length > 0) return 'The search found nothing beyond the links that you dismissed.';
  const isNarrowed = domains.allowed.length > 0 || (found > 0 && domains.blocked.length > 0);
  return isNarrowed
    ? 'The search found nothing in the domains that your settings allow.'
    : 'The search found nothing. More detail in the issue may help.';
}

const refusal = (message: string): Answer => ({ status: 'failed', failure: { kind: 'refused', message } });

function unanswered({ reason, failure, detail }: Ending): Answer {
  if (failure) return { status: 'failed', failure };
  switch (reason) {
    case 'stopped':
      return { status: 'stopped' };
    case 'refused':
      return refusal(`The model declined to research this issue. ${detail ?? 'Another model may not.'}`);
    case 'money_limit':
    case 'token_limit':
      return refusal('Your spending limit leaves no room for the research to find an answer.');
    case 'search_limit':
      return refusal('The search kept pausing and never finished. Try again.');
    default:
      return refusal('The model did not finish its answer. Try again.');
  }
}
