import { unlessNotFound } from '../base/failure';
import type { LinkedIssue } from '../linear/client/links';
import { firstState, inWorkflowOrder, isClosed, type IssueName, type State } from '../linear/issue';
import { postOnce, unlessTaken } from '../linear/post-once';
import type { AskLinear } from '../linear/tracker';
import { derivedId } from '../linear/writes';
import { linkTo, type PullRequest, type Records, stageOf } from './records';

type Rule = LinkedIssue['team']['gitRules'][number];

/** Links the pull request on its issues, and has each follow it: to review, to Done, or with word that it was closed. */
export async function tellLinear(linear: AskLinear, records: Records, pull: PullRequest): Promise<PullRequest> {
  const stage = stageOf(pull);
  let latest = pull;
  for (const issue of pull.issues.filter(({ told }) => told !== stage)) {
    const hasOtherOpen = (await records.list()).some(
      (it) => it.number !== pull.number && it.state === 'open' && it.issues.some(({ id }) => id === issue.id),
    );
    // An issue that has been deleted has nothing to hear.
    await unlessNotFound(tellIssue(linear, issue, pull, hasOtherOpen));
    latest = await records.save(pull.number, (current = pull) => ({
      ...current,
      issues: current.issues.map((it) => (it.id === issue.id ? { ...it, told: stage } : it)),
    }));
  }
  return latest;
}

async function tellIssue(linear: AskLinear, name: IssueName, pull: PullRequest, hasOtherOpen: boolean): Promise<void> {
  const { url, number } = pull;
  const read = (): Promise<LinkedIssue> => linear((tracker, signal) => tracker.linkedIssue(name.id, signal));
  let issue = await read();
  if (issue.archivedAt) return;
  if (!issue.links.some((link) => link.url === url)) {
    const link = { issueId: name.id, url, title: `#${number} ${pull.title}` };
    await unlessTaken(linear((tracker, signal) => tracker.createLink(derivedId('link', url, name.id), link, signal)));
    issue = await read();
  }

  if (pull.state === 'closed') {
    const link = linkTo(pull);
    await postOnce(linear, name, `closed ${url}`, () => `${link} was closed without being merged.`);
  }
  const state = pull.state === 'merged' && hasOtherOpen ? undefined : nextState(issue, pull);
  if (state) await linear((tracker, signal) => tracker.updateIssue(name.id, { stateId: state.id }, signal));
}

/** Where we move the issue: never back, and never where Linear's own integration has a rule for the event. */
function nextState({ state, links, team }: LinkedIssue, pull: PullRequest): State | undefined {
  const stage = stageOf(pull);
  if (isClosed(state) || stage === 'draft' || stage === 'closed') return undefined;
  const ruleFor = (event: string): Rule | undefined => {
    const rules = team.gitRules.filter((rule) => rule.event === event);
    return rules.find((rule) => isFor(rule, pull.base)) ?? rules.find(({ targetBranch }) => !targetBranch);
  };
  // A team has rules even where the integration is not installed. Only the link tells that it is.
  const isIntegrated = links.some(({ url, sourceType }) => url === pull.url && /^github/i.test(sourceType ?? ''));
  if (isIntegrated && ruleFor(stage === 'merged' ? 'merge' : 'start')) return undefined;
  if (stage === 'merged') return firstState(team.states, 'completed');

  const order = inWorkflowOrder(team.states);
  const started = order.filter(({ type }) => type === 'started');
  const review = started.find(({ name }) => /review/i.test(name)) ?? ruleFor('review')?.state ?? started[0];
  const placeOf = ({ id }: State): number => order.findIndex((it) => it.id === id);
  return review && placeOf(review) > placeOf(state) ? review : undefined;
}

function isFor({ targetBranch }: Rule, base: string): boolean {
  if (!targetBranch?.isRegex) return targetBranch?.branchPattern === base;
  try {
    return new RegExp(targetBranch.branchPattern).test(base);
  } catch {
    return false;
  }
}
