import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import { Failure, unlessNotFound } from '../../base/failure';
import { type Team, teamCalled } from '../issue';
import { askLinear, issueArgument, type Linear } from './linear';
import {
  card,
  editedTitle,
  redactorForCard,
  issueField,
  priorityArgument,
  prioritySelect,
  reportDelivery,
  select,
  type Select,
  titleArgument,
} from './linear-card';

export function createIssueTool(linear: Linear): Tool {
  return defineTool({
    name: 'create_issue',
    description: 'Create a Linear issue. Search for a duplicate first. The user confirms it.',
    input: z.object({
      title: titleArgument,
      description: z.string().describe('Markdown'),
      priority: priorityArgument,
      team: z.string().optional().describe('Its key, if the user named one'),
      parent: issueArgument.optional(),
    }),
    readOnly: false,
    async prepare(input, signal) {
      const { parent: parentName } = input;
      const parent = parentName ? await askLinear(linear, (tracker) => tracker.issue(parentName, signal)) : undefined;
      const team = await teamSelect(linear, input.team ?? parent?.team.id, signal);
      const priority = prioritySelect(input.priority);
      const outbox = await linear.outbox();
      const redact = await redactorForCard(linear, signal);
      const approval = card('Create an issue in Linear', 'Create issue', [
        { name: 'title', label: 'Title', value: redact(input.title), control: 'line' },
        { name: 'description', label: 'Description', value: redact(input.description), control: 'text' },
        priority.field,
        team.field,
        ...(parent ? [issueField(parent, 'Parent')] : []),
      ]);
      return {
        line: { verb: 'New issue', subject: input.title },
        approval,
        async run(consent) {
          const title = editedTitle(consent);
          const delivery = outbox.createIssue({
            title,
            description: consent.values.description,
            priority: priority.chosen(consent),
            teamId: team.chosen(consent).id,
            parentId: parent?.id,
          });
          return reportDelivery(
            {
              approval,
              consent,
              delivery,
              waitingLine: { verb: 'New issue', subject: title },
              sent: ({ identifier, url }) => ({
                content: `Created ${identifier}: ${url}`,
                line: { verb: 'Created', subject: `${identifier} ${title}` },
              }),
            },
            signal,
          );
        },
      };
    },
  });
}

/** Starts on the team that was asked for, else that of the chat's issue, the default one, or one of the user's own. */
async function teamSelect(linear: Linear, wanted: string | undefined, signal: AbortSignal): Promise<Select<Team>> {
  const all = await askLinear(linear, (tracker) => tracker.teams(signal));
  const teams = all.toSorted((a, b) => Number(b.isMine) - Number(a.isMine));

  async function usual(): Promise<Team | undefined> {
    const { issueId, defaultTeam } = linear;
    const issue = issueId ? await askLinear(linear, (it) => unlessNotFound(it.issue(issueId, signal))) : undefined;
    return teamCalled(teams, issue?.team.id) ?? teamCalled(teams, defaultTeam) ?? teams[0];
  }

  const initial = wanted ? teamCalled(teams, wanted) : await usual();
  if (initial) return select<Team>('Team', teams, ({ name, key }) => `${name} (${key})`, initial);
  if (teams.length === 0) throw new Failure('not_found', 'The user has access to no team in Linear. Tell them.');
  throw new Failure('not_found', `There is no such team. Use one of: ${teams.map(({ key }) => key).join(', ')}.`);
}
