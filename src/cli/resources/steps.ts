import { totalTokens } from '../../base/cost';
import type { DescribedIssue, IssueName } from '../../linear/issue';
import type { TopicComment } from '../../linear/issues/deliver';
import type { Delivery } from '../../linear/tracker';
import { parseDomains } from '../../resources/domains';
import { type Finder, findResources, type Outcome } from '../../resources/find';
import type { ResearchSettings } from '../../resources/research';
import type { Resource } from '../../resources/submit-resources';
import type { ResourcesArgs } from '../commands';
import type { Host } from '../host';
import { costText, retryText } from '../terminal/format';
import type { Paint } from '../terminal/screen';
import { plainLine } from '../terminal/text';

/** Throws when the key or a setting is wrong. */
export function researchSettings(args: ResourcesArgs, host: Host): Omit<ResearchSettings, 'limits'> {
  const { setting } = host;
  return {
    model: host.model(args.model ?? setting('resources.model')),
    maxSearches: setting('resources.maxSearches'),
    domains: parseDomains(setting('resources.allowedDomains'), setting('resources.blockedDomains')),
  };
}

export async function research(issue: DescribedIssue, usd: number, args: ResourcesArgs, host: Host): Promise<Outcome> {
  const { screen, setting, store, workspace, secrets } = host;
  const finder: Finder = {
    store,
    workspace,
    secrets,
    tracker: (await host.linear()).tracker,
    ...researchSettings(args, host),
    limits: { usd, tokens: setting('limits.tokens') },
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
