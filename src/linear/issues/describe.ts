import { imageBlock } from '../../agent/image';
import { type InputBlock, textBlock } from '../../agent/model';
import { describeFailure } from '../../base/failure';
import { paragraphs } from '../../base/markdown';
import { quoted } from '../../base/quoted';
import { byteLength, clipToBytes, plural, shorten } from '../../base/text';
import { type Comment, type IssueDetail, type IssueLink, priorityName } from '../issue';
import type { Tracker } from '../tracker';
import { uploadsIn } from './markdown';

const DESCRIPTION_BYTES = 24_000;
const COMMENT_BYTES = 6_000;
const ALL_COMMENTS_BYTES = 24_000;
const LINE_BYTES = 400;
const LIST_LINES = 25;
const MAX_IMAGES = 6;

/** All that the detail view shows of an issue, for the model. An image that cannot be loaded is named instead. */
export async function describeIssue(issue: IssueDetail, tracker: Tracker, signal?: AbortSignal): Promise<InputBlock[]> {
  const newestFirst = issue.comments.map(({ body }) => body).reverse();
  const urls = await uploadsIn([issue.description, ...newestFirst], tracker);
  const images = await Promise.all(
    urls.slice(0, MAX_IMAGES).map(async (url): Promise<InputBlock[]> => {
      const name = `Image in ${issue.identifier}, ${shorten(url, LINE_BYTES)}`;
      try {
        return [textBlock(`${name}:`), imageBlock(await tracker.imageForModel(url, signal))];
      } catch (error) {
        signal?.throwIfAborted();
        return [textBlock(`${name}, is not shown. ${describeFailure(error).message}`)];
      }
    }),
  );
  const more =
    urls.length > MAX_IMAGES ? [textBlock(`${plural(urls.length - MAX_IMAGES, 'more image')} not shown.`)] : [];
  return [textBlock(issueText(issue)), ...images.flat(), ...more];
}

function issueText(issue: IssueDetail): string {
  const facts = {
    Title: issue.title,
    URL: issue.url,
    'Branch name': issue.branchName,
    Team: `${issue.team.name} (${issue.team.key})`,
    State: `${issue.state.name} (${issue.state.type})`,
    Priority: priorityName(issue.priority),
    Assignee: issue.assignee?.name ?? 'nobody',
    Project: issue.project?.name,
    Cycle: issue.cycle && (issue.cycle.name ?? String(issue.cycle.number)),
    Labels: issue.labels.map(({ name }) => name).join(', '),
    Parent: issue.parent && linkLine(issue.parent),
  };
  const sections = [
    Object.entries(facts)
      .flatMap(([name, value]) => (value ? [`${name}: ${shorten(value, LINE_BYTES)}`] : []))
      .join('\n'),
    `Description:\n${cut(issue.description.trim(), DESCRIPTION_BYTES) || '(none)'}`,
    list('Blocked by', issue.blockedBy.map(linkLine)),
    list('Blocks', issue.blocks.map(linkLine)),
    list('Sub-issues', issue.children.map(linkLine)),
    list(
      'Attachments',
      issue.attachments.map(({ title, url }) => `${title}: ${url}`),
    ),
    commentSection(issue.comments),
  ];
  return quoted('linear_issue', paragraphs(...sections), `identifier="${issue.identifier}"`);
}

function linkLine({ identifier, title, state }: IssueLink): string {
  return `${identifier} (${state.name}) ${title}`;
}

function cut(whole: string, bytes: number): string {
  const start = clipToBytes(whole, bytes);
  return start === whole ? whole : `${start}\n[Cut: ${plural(whole.length - start.length, 'more character')}]`;
}

function list(heading: string, lines: string[]): string {
  const shown = lines.slice(0, LIST_LINES).map((line) => `- ${shorten(line, LINE_BYTES)}`);
  if (lines.length > LIST_LINES) shown.push(`[${lines.length - LIST_LINES} more not shown]`);
  return lines.length ? [`${heading}:`, ...shown].join('\n') : '';
}

/** When not all fit, the newest stay, since they overrule the older ones. */
function commentSection(comments: Comment[]): string {
  const authors = new Map(comments.map(({ id, author }) => [id, author]));
  const shown: string[] = [];
  let bytes = 0;
  for (const { author, createdAt, parentId, body } of comments.toReversed()) {
    const repliesTo = parentId && authors.get(parentId);
    const heading = `${author}, ${createdAt.slice(0, 10)}${repliesTo ? `, replying to ${repliesTo}` : ''}`;
    const entry = `--- ${shorten(heading, LINE_BYTES)}\n${cut(body, COMMENT_BYTES)}`;
    bytes += byteLength(entry);
    if (bytes > ALL_COMMENTS_BYTES) break;
    shown.unshift(entry);
  }
  const left = comments.length - shown.length;
  if (left) shown.unshift(`[${plural(left, 'older comment')} not shown]`);
  return shown.length ? ['Comments, oldest first:', ...shown].join('\n') : '';
}
