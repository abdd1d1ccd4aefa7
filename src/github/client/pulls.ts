import * as z from 'zod';
import type { Client } from './client';
import { writeOnce } from './write-once';

export const pullStateSchema = z.enum(['open', 'merged', 'closed']);
const commitIdSchema = z.string().regex(/^[\da-f]{40,64}$/);
export const webAddressSchema = z.url({ protocol: /^https?$/ });

export const pullSchema = z
  .object({
    number: z.number(),
    node_id: z.string(),
    html_url: webAddressSchema,
    title: z.string(),
    body: z.string().nullable(),
    state: z.string(),
    draft: z.boolean().default(false),
    merged_at: z.string().nullable(),
    updated_at: z.string(),
    head: z.object({ sha: commitIdSchema }),
    base: z.object({ ref: z.string() }),
    // GitHub leaves these out when it lists pull requests.
    mergeable: z.boolean().nullish(),
    mergeable_state: z.string().optional(),
  })
  .transform((pull) => ({
    number: pull.number,
    id: pull.node_id,
    url: pull.html_url,
    title: pull.title,
    body: pull.body ?? '',
    state: pullStateSchema.parse(pull.merged_at ? 'merged' : pull.state === 'open' ? 'open' : 'closed'),
    isDraft: pull.draft,
    updatedAt: pull.updated_at,
    commit: pull.head.sha,
    base: pull.base.ref,
    mergeable: pull.mergeable,
    mergeState: pull.mergeable_state,
  }));
export type Pull = z.infer<typeof pullSchema>;

export const readPull = (client: Client, number: number): Promise<Pull> =>
  client.rest('GET /pulls/{pull_number}', { pull_number: number }, pullSchema);

/** The open pull request of `owner:branch`, else its latest. */
export async function findPull(client: Client, head: string): Promise<Pull | undefined> {
  const pulls = await client.list('GET /pulls', { head, state: 'all' }, pullSchema);
  return pulls.find(({ state }) => state === 'open') ?? pulls[0];
}

const repositorySchema = z.object({ full_name: z.string(), default_branch: z.string() });

/** A repository that was renamed or moved answers with its new name. */
export async function readRepository(client: Client): Promise<{ name: string; defaultBranch: string }> {
  const repository = await client.rest('GET /', {}, repositorySchema);
  return { name: repository.full_name, defaultBranch: repository.default_branch };
}

const rightsSchema = z.object({ permissions: z.object({ pull: z.boolean(), push: z.boolean() }).optional() });

/** False only if GitHub says so of the token's user. To an app's token it denies every right, even to read. */
export async function mayPushTo(client: Client): Promise<boolean> {
  const { permissions } = await client.rest('GET /', {}, rightsSchema);
  return !permissions?.pull || permissions.push;
}

const TEMPLATES = `query Templates($owner: String!, $repo: String!) {
  repository(owner: $owner, name: $repo) { pullRequestTemplates { filename body } }
}`;
const templateSchema = z.object({ filename: z.string().nullable(), body: z.string().nullable() });
const templatesSchema = z.object({
  repository: z.object({ pullRequestTemplates: z.array(templateSchema).nullable() }),
});

/** The template that GitHub's own form would show, or else the only one. It may be the owner's default. */
export async function readTemplate(client: Client): Promise<string> {
  const all = (await client.graphql(TEMPLATES, {}, templatesSchema)).repository.pullRequestTemplates ?? [];
  const usual = all.find(({ filename }) => /^(pull_request_template|default)(\.|$)/i.test(filename ?? ''));
  return (usual ?? (all.length === 1 ? all[0] : undefined))?.body ?? '';
}

export async function setDraft(client: Client, pull: Pull, isDraft: boolean): Promise<void> {
  if (pull.isDraft === isDraft) return;
  const field = isDraft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
  const mutation = `mutation ${isDraft ? 'Draft' : 'Ready'}($id: ID!) {
    result: ${field}(input: { pullRequestId: $id }) { pullRequest { isDraft } }
  }`;
  const reply = z.object({ result: z.object({ pullRequest: z.object({ isDraft: z.literal(isDraft) }) }) });
  await writeOnce<unknown>(
    () => client.graphql(mutation, { id: pull.id }, reply),
    async () => (await readPull(client, pull.number)).isDraft === isDraft || undefined,
  );
}
