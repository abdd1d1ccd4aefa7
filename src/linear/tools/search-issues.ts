import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import { oneLine, plural, shorten } from '../../base/text';
import { type DescribedIssue, priorityName } from '../issue';
import { askLinear, type Linear } from './linear';

const MAX_ISSUES = 10;
const EXCERPT_BYTES = 200;

export function searchIssuesTool(linear: Linear): Tool {
  function row({ identifier, title, state, priority, assignee, description }: DescribedIssue): string {
    const facts = [state.name, priorityName(priority), assignee?.name ?? 'unassigned'].join(', ');
    const excerpt = shorten(oneLine(linear.secrets.redact(description)), EXCERPT_BYTES);
    return `${identifier} ${title} (${facts})${excerpt && `\n  ${excerpt}`}`;
  }

  return defineTool({
    name: 'search_issues',
    description: 'Find Linear issues, open or closed, by a few keywords.',
    input: z.object({ query: z.string().trim().min(1) }),
    readOnly: true,
    prepare({ query }, signal) {
      const line = { verb: 'Searched Linear', subject: query };
      return {
        line,
        async run() {
          const issues = await askLinear(linear, (tracker) => tracker.searchIssues(query, MAX_ISSUES, signal));
          return {
            content: issues.map(row).join('\n') || 'No issues match. Try fewer or other words.',
            line: { ...line, remark: plural(issues.length, 'issue') },
          };
        },
      };
    },
  });
}
