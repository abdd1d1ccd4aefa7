import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import { askLinear, issueArgument, type Linear } from './linear';
import { card, redactorForCard, issueField, notSent, reportDelivery } from './linear-card';

export function commentOnIssueTool(linear: Linear): Tool {
  return defineTool({
    name: 'comment_on_issue',
    description: 'Post a Markdown comment on a Linear issue, as the user. They confirm it first.',
    input: z.object({ issue: issueArgument, body: z.string().trim().min(1) }),
    readOnly: false,
    async prepare({ issue: reference, body }, signal) {
      const issue = await askLinear(linear, (tracker) => tracker.issue(reference, signal));
      const outbox = await linear.outbox();
      const redact = await redactorForCard(linear, signal);
      const line = { verb: 'Comment on', subject: issue.identifier };
      const approval = card(`Comment on ${issue.identifier}`, 'Post comment', [
        issueField(issue),
        { name: 'body', label: 'Comment', value: redact(body), control: 'text' },
      ]);
      return {
        line,
        approval,
        async run(consent) {
          const edited = consent.values.body;
          if (!edited?.trim()) throw notSent('The comment is empty', consent.values);
          return reportDelivery(
            {
              approval,
              consent,
              delivery: outbox.comment(issue, edited),
              waitingLine: line,
              sent: ({ url }) => ({ content: `Posted: ${url}`, line: { ...line, verb: 'Commented on' } }),
            },
            signal,
          );
        },
      };
    },
  });
}
