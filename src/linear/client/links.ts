import * as z from 'zod';
import { stateSchema } from '../issue';
import type { Client } from './client';
import { nodes, operation, STATE } from './operations';

const linkSchema = z.object({ url: z.string(), sourceType: z.string().nullable() });
const gitRuleSchema = z.object({
  /** draft, start, review, mergeable or merge. */
  event: z.string(),
  /** Null means that the issue stays where it is. */
  state: stateSchema.nullable(),
  targetBranch: z.object({ branchPattern: z.string(), isRegex: z.boolean() }).nullable(),
});
const linkedIssueSchema = z.object({
  state: stateSchema,
  archivedAt: z.string().nullable(),
  links: nodes(linkSchema),
  team: z.object({ states: nodes(stateSchema), gitRules: nodes(gitRuleSchema) }),
});
/** An issue's state and links, and its team's rules for moving it when a pull request changes. */
export type LinkedIssue = z.infer<typeof linkedIssueSchema>;

export const linkOperations = {
  linkedIssue: operation(
    `query ($id: String!) { result: issue(id: $id) {
      state { ${STATE} } archivedAt
      links: attachments(first: 250) { nodes { url sourceType } }
      team {
        states(first: 250) { nodes { ${STATE} } }
        gitRules: gitAutomationStates(first: 100) { nodes { event state { ${STATE} } targetBranch { branchPattern isRegex } } }
      }
    } }`,
    linkedIssueSchema,
  ),
  link: operation(
    `mutation ($id: String!, $issueId: String!, $url: String!, $title: String) {
      result: attachmentLinkURL(id: $id, issueId: $issueId, url: $url, title: $title) { attachment { url sourceType } }
    }`,
    z.object({ attachment: linkSchema }).transform((payload) => payload.attachment),
  ),
};

interface Links {
  linkedIssue(id: string, signal?: AbortSignal): Promise<LinkedIssue>;
  /** Attaches an address to an issue. If a link with this id was deleted, it fails as a `conflict`. */
  createLink(id: string, link: { issueId: string; url: string; title: string }, signal?: AbortSignal): Promise<void>;
}

export function linearLinks({ read, write }: Client, redact: (text: string) => Promise<string>): Links {
  const linkedIssue: Links['linkedIssue'] = (id, signal) => read(linkOperations.linkedIssue, { id }, signal);
  return {
    linkedIssue,
    async createLink(id, { issueId, url, title }, signal) {
      const readBack = async (): Promise<z.infer<typeof linkSchema> | undefined> =>
        (await linkedIssue(issueId, signal)).links.find((link) => link.url === url);
      try {
        await write(linkOperations.link, { id, issueId, url, title: await redact(title) }, readBack, signal);
      } catch (error) {
        // Linear's own integration may have attached the address just now.
        if (!(await readBack())) throw error;
      }
    },
  };
}
