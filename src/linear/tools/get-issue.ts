import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import { describeIssue } from '../issues/describe';
import { askLinear, issueArgument, type Linear } from './linear';

export function getIssueTool(linear: Linear): Tool {
  return defineTool({
    name: 'get_issue',
    description: 'Read a Linear issue with its comments, images, sub-issues and blockers.',
    input: z.object({ issue: issueArgument }),
    readOnly: true,
    prepare: ({ issue: reference }, signal) => ({
      line: { verb: 'Read', subject: reference },
      async run() {
        const issue = await askLinear(linear, (tracker) => tracker.issueDetail(reference, signal));
        return {
          content: await describeIssue(issue, await linear.tracker(), signal),
          line: { verb: 'Read', subject: `${issue.identifier} ${issue.title}` },
        };
      },
    }),
  });
}
