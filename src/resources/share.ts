import { Failure } from '../base/failure';
import { escapeLinkText, escapeMarkdown, paragraphs } from '../base/markdown';
import { quoted } from '../base/quoted';
import type { Store } from '../base/storage/store';
import type { Comment, IssueDetail, IssueName } from '../linear/issue';
import { findTopicComment, type TopicComment } from '../linear/issues/deliver';
import { hasLinkList } from '../linear/issues/link-list';
import type { Outbox } from '../linear/issues/outbox';
import type { Delivery } from '../linear/tracker';
import type { Secrets } from '../workspace/secrets/secrets';
import type { Workspace } from '../workspace/workspace';
import {
  changeSaved,
  type Findings,
  findingsHere,
  isStale,
  type IssueText,
  readSaved,
  withoutDismissed,
} from './saved';
import type { Resource } from './submit-resources';

// Part of the comment's id on every machine, so it must never change.
const TOPIC = 'resources';
const REMEMBERED_ITEMS = 60;

export function resourcesComment(issue: IssueDetail): Comment | undefined {
  return findTopicComment(issue, TOPIC);
}

/**
 * Posts the links that were not dismissed as the issue's one resources comment. `replace` is for when the user asked:
 * it updates the links in a comment that is there, and keeps what they have added to it.
 */
export async function postResources(
  { store, outbox }: { store: Store; outbox: Outbox },
  issue: IssueName,
  { replace }: { replace: boolean },
): Promise<Delivery<TopicComment>> {
  const saved = await readSaved(store, issue.id);
  const links = withoutDismissed(saved)?.links ?? [];
  if (links.length === 0) throw new Failure('refused', `${issue.identifier} has no links to post. Find some first.`);
  const items = links.map(itemOf);
  await changeSaved(store, issue.id, ({ posted = [] }) => ({
    posted: [...posted.filter((item) => !items.includes(item)), ...items].slice(-REMEMBERED_ITEMS),
  }));
  return outbox.topicComment(issue, TOPIC, commentBody(links), replace, { subscribe: replace, earlier: saved.posted });
}

/** The comment lists only links, not related issues and files: whoever reads this issue may have no access to them. */
export function commentBody(links: Resource[]): string {
  return paragraphs('### Resources', links.map(itemOf).join('\n'), '*Found by Throughline with a web search.*');
}

function itemOf({ title, url, description }: Resource): string {
  return [`- [${escapeLinkText(title)}](${asDestination(url)})`, escapeMarkdown(description)]
    .filter(Boolean)
    .join(': ');
}

/** Whether the comment is up to date with the links. Those that Linear or the user added do not count. */
export function holdsLinks(body: string, links: Resource[], posted: string[] = []): Promise<boolean> {
  return hasLinkList(body, commentBody(links), posted);
}

function asDestination(url: string): string {
  const escaped = url.replace(/[\\<>]|&(?=#?\w+;)/g, '\\$&');
  return /[()[\]]/.test(url) ? `<${escaped}>` : escaped;
}

/** The issue's resources as text for the model in a chat. Undefined when there is nothing to tell. */
export async function resourcesForChat(
  { store, workspace, secrets }: { store: Store; workspace: Workspace; secrets: Secrets },
  issueId: string,
  issue: IssueText | undefined,
): Promise<string | undefined> {
  const findings = await findingsHere(await readSaved(store, issueId), workspace);
  const text = findings && findingsText(findings, isStale(findings, issue));
  return text && secrets.redact(text);
}

export function findingsText({ links, issues, files }: Findings, wasEdited: boolean): string | undefined {
  const list = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [heading, ...lines.map((line) => `- ${line}`)] : [];
  const lines = [
    ...list(
      `Pages that a web search found for the issue${wasEdited ? ', before it was last edited' : ''}:`,
      links.map(({ title, url, description }) => `${title} (${url}): ${description}`),
    ),
    ...list(
      'Issues that may be related:',
      issues.map(({ identifier, title }) => `${identifier} ${title}`),
    ),
    ...list('Files that may be related:', files),
  ];
  return lines.length > 0 ? quoted('resources', lines.join('\n')) : undefined;
}
