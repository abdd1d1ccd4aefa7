import { byIdentifier, type IssueDetail } from '../issue';
import { type DetailPages, type Operation, operations, type Page } from './operations';
import { blocking } from './projects';

type ListFrom = <T>(operation: Operation<Page<T>>, firstPage: Page<T>) => Promise<T[]>;

/** Makes an issue of its first pages. `listFrom` gives as much of each list as is wanted. */
export async function detailOf(
  { relations, inverseRelations, ...issue }: DetailPages,
  listFrom: ListFrom,
): Promise<IssueDetail> {
  const comments = await listFrom(operations.comments, issue.comments);
  const children = await listFrom(operations.children, issue.children);
  return {
    ...issue,
    comments: comments.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt)),
    children: children.toSorted(byIdentifier),
    attachments: await listFrom(operations.attachments, issue.attachments),
    blocks: blocking(await listFrom(operations.relations, relations)),
    blockedBy: blocking(await listFrom(operations.inverseRelations, inverseRelations)),
  };
}
