import { Failure } from '../../core/failure';
import type { Comment, IssueDetail, IssueName } from '../../core/issue';
import { escapeMarkdown } from '../../core/markdown';
import { quoted } from '../../core/quoted';
import type { Secrets } from '../../core/secrets/secrets';
import type { Store } from '../../core/store';
import type { Delivery } from '../../core/tracker';
import type { Workspace } from '../../core/workspace';
import type { Resource } from '../../tools/submit-resources';
import { findTopicComment, type TopicComment } from '../issues/deliver';
import { linksIn } from '../issues/markdown';
import type { Outbox } from '../issues/outbox';
import { pageKey } from './links';
import { type Findings, findingsHere, isStale, type IssueText, kept, readSaved } from './saved';

// Part of the comment's id on every machine, so it must never change.
const TOPIC = 'resources';

export function resourcesComment(issue: IssueDetail): Comment | undefined {
  return findTopicComment(issue, TOPIC);
}

/** Posts the links that were not dismissed as the issue's one resources comment. `replace` updates one that is there. */
export async function postResources(
  { store, outbox }: { store: Store; outbox: Outbox },
  issue: IssueName,
  { replace }: { replace: boolean },
): Promise<Delivery<TopicComment>> {
  const links = kept(await readSaved(store, issue.id))?.links ?? [];
  if (links.length === 0) throw new Failure('refused', `${issue.identifier} has no links to post. Find some first.`);
  return outbox.topicComment(issue, TOPIC, commentBody(links), replace);
}

/** Related issues and files stay out: whoever reads this issue may have no access to them. */
export function commentBody(links: Resource[]): string {
  const items = links.map(({ title, url, description }) =>
    [`- [${escapeMarkdown(title)}](${asDestination(url)})`, escapeMarkdown(description)].filter(Boolean).join(': '),
  );
  return ['### Resources', items.join('\n'), '*Found by Throughline with a web search.*'].join('\n\n');
}

/** Linear spells Markdown its own way when it stores a comment, so only the addresses are compared. */
export async function holdsLinks(body: string, links: Resource[]): Promise<boolean> {
  const posted = (await linksIn(body)).map(pageKey);
  return links.every(({ url }) => posted.includes(pageKey(url))) && posted.length === links.length;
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
