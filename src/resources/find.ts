import type { Progress } from '../agent/agent';
import { addSpend, type Spend } from '../base/cost';
import type { FailureInfo } from '../base/failure';
import type { Store } from '../base/storage/store';
import { timeLimit } from '../base/waiting';
import { type DescribedIssue, type IssueName, issueNameOf } from '../linear/issue';
import { wordsOf } from '../linear/tools/words';
import type { Tracker } from '../linear/tracker';
import type { Secrets } from '../workspace/secrets/secrets';
import type { Workspace } from '../workspace/workspace';
import { pageKey } from './links';
import { taskText } from './prompt';
import { surveyRepository } from './repository/survey';
import { type Answer, research, type ResearchSettings } from './research';
import { basisOf, changeSaved } from './saved';

const MAX_RELATED_ISSUES = 3;
const RELATED_TIMEOUT_MS = 10_000;

/** All that finding resources needs, in any host. */
export interface Finder extends ResearchSettings {
  tracker: Tracker;
  store: Store;
  workspace: Workspace;
  secrets: Secrets;
  onActivity: (activity: Activity) => void;
}

export interface Activity {
  text: string;
  retry?: { failure: FailureInfo; at: number };
}

export interface Outcome {
  answer: Answer;
  spend: Spend;
}

/** Researches the issue and saves what was found. An attempt that finds no link leaves earlier findings as they are. */
export async function findResources(finder: Finder, issue: DescribedIssue, signal: AbortSignal): Promise<Outcome> {
  const { store, secrets, maxSearches, onActivity } = finder;
  const { redact } = secrets;
  onActivity({ text: 'Reading the repository' });
  await secrets.refresh(signal);
  const survey = await surveyRepository(finder, issue, signal);
  // A store that refuses to be written does so here, before anything is spent.
  const dismissed = (await changeSaved(store, issue.id, () => ({}))).dismissed.filter(
    (it) => pageKey(it) !== undefined,
  );

  const task = taskText({ issue, survey, dismissed, maxSearches, redact });
  const [{ answer, spend }, issues] = await Promise.all([
    research({ ...finder, task, dismissed, redact, onProgress: activityReporter(onActivity) }, signal),
    relatedIssues(finder.tracker, issue, signal).catch(() => undefined),
  ]);

  const findings = {
    at: Date.now(),
    basis: basisOf(issue),
    links: answer.status === 'found' ? answer.links : [],
    issues: issues ?? [],
    files: survey.files,
    versions: survey.relevant.map(({ name, version }) => `${name} ${version}`),
    remarks: [
      answer.status === 'empty' && answer.message,
      !issue.description.trim() && 'This issue has no description, so the search went by its title.',
      !issues && 'Linear could not be searched for related issues.',
      ...survey.unreadable.map((name) => `${name} could not be read, so its versions were not used.`),
    ].filter((remark) => remark !== false),
  };
  await changeSaved(store, issue.id, (saved) => {
    const replaces = answer.status === 'found' || (answer.status === 'empty' && !saved.findings?.links.length);
    return { spend: addSpend(saved.spend, spend), findings: replaces ? findings : saved.findings };
  });
  return { answer, spend };
}

function activityReporter(onActivity: Finder['onActivity']): (progress: Progress) => void {
  let hasSearched = false;
  return (progress) => {
    if (progress.type === 'retrying') onActivity({ text: 'Waiting', retry: progress });
    if (progress.type === 'call' && progress.name === 'web_search') {
      hasSearched = true;
      onActivity({ text: 'Searching the web' });
    } else if (progress.type === 'call' || progress.type === 'requesting') {
      onActivity({ text: hasSearched ? 'Choosing the best results' : 'Deciding what to search for' });
    }
  };
}

/** Linear's search always answers with something, so a result must share two of the title's words, or a term like CSRF. */
async function relatedIssues(tracker: Tracker, issue: DescribedIssue, signal: AbortSignal): Promise<IssueName[]> {
  const words = [...new Set(wordsOf(issue.title))];
  const terms = wordsOf(issue.title.match(/\b\w+[A-Z_]\w+/g)?.join(' ') ?? '');
  function isRelated({ id, title, description }: DescribedIssue): boolean {
    const [inTitle, inText] = [new Set(wordsOf(title)), new Set(wordsOf(`${title} ${description}`))];
    const sharesWords = words.filter((word) => inText.has(word)).length >= Math.min(2, words.length);
    const sharesTitle = (sharesWords ? words : terms).some((word) => inTitle.has(word));
    return id !== issue.id && sharesTitle;
  }
  const inTime = AbortSignal.any([signal, timeLimit(RELATED_TIMEOUT_MS)]);
  return (await tracker.searchIssues(issue.title, 10, inTime))
    .filter(isRelated)
    .slice(0, MAX_RELATED_ISSUES)
    .map(issueNameOf);
}
