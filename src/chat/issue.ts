import { type InputBlock, textBlock } from '../agent/model';
import type { IssueDetail } from '../linear/issue';
import { describeIssue } from '../linear/issues/describe';
import type { Tracker } from '../linear/tracker';

/** An issue as a chat gets it: with whatever resources have been found for it. */
export async function issueForChat(
  tracker: Tracker,
  reference: string,
  resourcesFor: (issue: IssueDetail) => Promise<string | undefined>,
  signal: AbortSignal,
): Promise<InputBlock[]> {
  const issue = await tracker.issueDetail(reference, signal);
  const found = await resourcesFor(issue);
  return [...(await describeIssue(issue, tracker, signal)), ...(found ? [textBlock(found)] : [])];
}
