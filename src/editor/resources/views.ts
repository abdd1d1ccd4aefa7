import type { Comment, IssueDetail } from '../../linear/issue';
import { derivedId } from '../../linear/writes';
import type { FindingsView, PostView, RelatedView } from '../../protocol/resources';
import { type Findings, isStale, type Saved } from '../../resources/saved';
import { holdsLinks } from '../../resources/share';

/** The panel names a link, an issue or a file by this, and so can never name one that was not found. */
export const itemId = (key: string): string => derivedId(key);

export function keysOf({ links, issues, files }: Findings): string[] {
  return [...links.map(({ url }) => url), ...issues.map(({ id }) => id), ...files];
}

export function findingsView(findings: Findings, saved: Saved, issue: IssueDetail | undefined): FindingsView {
  const { at, links, issues, files, versions, remarks } = findings;
  const related = [
    ...issues.map(({ id, identifier, title }): RelatedView => ({
      id: itemId(id),
      kind: 'issue',
      label: identifier,
      detail: title,
    })),
    ...files.map((name): RelatedView => {
      const folders = name.split('/');
      return { id: itemId(name), kind: 'file', label: folders.pop() ?? name, detail: folders.join('/') };
    }),
  ];
  return {
    at,
    isStale: isStale(findings, issue),
    links: links.map((link) => ({ ...link, id: itemId(link.url) })),
    related,
    dismissed: saved.dismissed.length,
    versions,
    remarks,
  };
}

export async function postView(
  { url, author, isMine, body }: Comment,
  findings: Findings | undefined,
  { posted }: Saved,
): Promise<PostView> {
  if (!isMine) return { status: 'teammate', url, author };
  const isCurrent = !findings?.links.length || (await holdsLinks(body, findings.links, posted));
  return { status: isCurrent ? 'posted' : 'outdated', url };
}
