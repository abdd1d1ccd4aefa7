import { finderOf } from '../../app/options';
import { totalTokens } from '../../base/cost';
import type { DescribedIssue, IssueName } from '../../linear/issue';
import type { TopicComment } from '../../linear/issues/deliver';
import type { Delivery } from '../../linear/tracker';
import { type Finder, findResources, type Outcome } from '../../resources/find';
import type { Resource } from '../../resources/submit-resources';
import type { Host } from '../host';
import { costText, retryText } from '../terminal/format';
import type { Paint } from '../terminal/screen';
import { plainLine } from '../terminal/text';

export async function research(issue: DescribedIssue, host: Host, usd?: number): Promise<Outcome> {
  const { screen } = host;
  const finder: Finder = {
    ...(await finderOf(host, usd)),
    onActivity: ({ text, retry }) =>
      retry ? screen.warn(retryText(retry)) : screen.progress(`${issue.identifier}: ${text}`),
  };
  const outcome = await findResources(finder, issue, host.signal);
  screen.status();
  if (totalTokens(outcome.spend) > 0) screen.note(`${issue.identifier}: ${costText(outcome.spend)}`);
  return outcome;
}

export function linkLines({ title, url, description }: Resource, paint: Paint): string {
  const lines = [paint('bold', plainLine(title)), paint('cyan', plainLine(url)), plainLine(description)];
  return `  ${lines.filter(Boolean).join('\n  ')}`;
}

const OUTCOMES = {
  created: 'Posted to',
  updated: 'Updated the comment on',
  kept: 'Left as it is: there is already a resources comment on',
};

/** Says what became of the comment, and returns whether the issue has one now. */
export function reportDelivery({ identifier }: IssueName, delivery: Delivery<TopicComment>, host: Host): boolean {
  if (delivery.status === 'sent') {
    const { outcome, comment } = delivery.result;
    host.screen.say(plainLine(`${OUTCOMES[outcome]} ${identifier}: ${comment.url}`));
  } else {
    const cause = host.explainFailure(delivery.failure);
    host.screen.problem(`${cause} The comment for ${identifier} is saved: run this again to post it.`);
  }
  return delivery.status === 'sent';
}

export function commentOf(delivery: Delivery<TopicComment> | undefined): { url: string; outcome: string } | null {
  return delivery?.status === 'sent' ? { url: delivery.result.comment.url, outcome: delivery.result.outcome } : null;
}
