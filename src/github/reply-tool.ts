import * as z from 'zod';
import type { ApprovalRequest } from '../agent/approval';
import { defineTool, type Tool } from '../agent/tool';
import { Failure } from '../base/failure';
import { shorten } from '../base/text';
import type { Files } from '../workspace/tools/files';
import type { PullRequests } from './pull-requests';

const SHOWN_BYTES = 600;

/** Lets a chat answer the review of its own pull request, and of no other. */
export function replyToReviewTool(
  { area, secrets }: Pick<Files, 'area' | 'secrets'>,
  pullRequestsIn: (folder: string) => Promise<PullRequests>,
): Tool {
  async function find(id: string, signal: AbortSignal): Promise<Asked> {
    const { header } = area.journal;
    const [{ isAbout }, { findRepositories }] = await Promise.all([import('./records'), import('../git/repository')]);
    for (const { root } of await findRepositories(area.workspace.rootPaths())) {
      const pulls = await pullRequestsIn(root);
      const own = (await pulls.list()).filter((it) => it.state === 'open' && isAbout(it, header.issue?.id, header.id));
      for (const { number } of own) {
        const { threads, reviews } = await pulls.remarks(number, signal);
        const [thread, review] = [threads.find((it) => it.id === id), reviews.find((it) => it.id === id)];
        const last = thread ? thread.comments.findLast(({ isOurs }) => !isOurs) : review;
        if (!last) continue;
        if (!last.isNew) throw new Failure('refused', 'That has been answered already. Do not reply again.');
        const place = thread ? ` on ${thread.path}${thread.line ? `:${thread.line}` : ''}` : '';
        const post = (text: string): Promise<string> =>
          thread ? pulls.reply(number, thread, text, signal) : pulls.comment(number, id, text, signal);
        return { number, post, by: `${last.author}${place}`, said: last.body };
      }
    }
    throw new Failure('not_found', 'No open thread or review of this chat’s pull request has that id.');
  }

  return defineTool({
    name: 'reply_to_review',
    description:
      'Reply on GitHub to a review thread or a review that this chat quotes, as the user. They confirm it first.',
    input: z.object({ id: z.string().describe('Of the thread or the review'), body: z.string().trim().min(1) }),
    readOnly: false,
    async prepare({ id, body }, signal) {
      await secrets.refresh(signal);
      const { number, by, said, post } = await find(id, signal);
      const proposed = secrets.redact(body);
      const line = { verb: 'Reply to', subject: by };
      const approval: ApprovalRequest = {
        kind: 'github',
        title: `Reply on pull request #${number}`,
        fields: [
          { name: 'comment', label: by, value: shorten(said, SHOWN_BYTES), control: 'fixed' },
          { name: 'body', label: 'Reply', value: proposed, control: 'text' },
        ],
        choices: [{ id: 'send', label: 'Post reply' }],
        caution:
          area.changes().length > 0 ? 'The reply goes out now. The staged changes are not pushed yet.' : undefined,
      };
      return {
        line,
        approval,
        async run({ values: { body: edited = '' } }) {
          if (!edited.trim()) throw new Failure('refused', 'The user emptied the reply, so nothing was posted.');
          const change = edited === proposed ? '' : `\nThe user changed the reply to: ${edited}`;
          const url = await post(edited).catch((error: unknown) => {
            throw error instanceof Failure ? new Failure(error.info.kind, `${error.message}${change}`) : error;
          });
          return { content: `Posted: ${url}${change}`, line: { ...line, verb: 'Replied to' } };
        },
      };
    },
  });
}

/** A remark that waits for an answer. */
interface Asked {
  number: number;
  by: string;
  said: string;
  post: (text: string) => Promise<string>;
}
