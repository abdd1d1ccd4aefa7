import * as z from 'zod';
import type { ApprovalField, Consent } from '../../agent/approval';
import { defineTool, type Tool } from '../../agent/tool';
import { Failure } from '../../base/failure';
import { countPlaceholders } from '../../base/redaction/redaction';
import { changedFields, type DescribedIssue, firstState, type IssueChanges, valuesOf } from '../issue';
import { askLinear, issueArgument, type Linear } from './linear';
import {
  card,
  editedTitle,
  redactorForCard,
  issueField,
  notSent,
  priorityArgument,
  prioritySelect,
  reportDelivery,
  select,
  titleArgument,
} from './linear-card';

const inputSchema = z.object({
  issue: issueArgument,
  title: titleArgument.optional(),
  description: z.string().optional().describe('Replaces all of it'),
  priority: priorityArgument.optional(),
  state: z.string().optional().describe('A name, or a type such as started or completed'),
  assignee: z.enum(['me', 'nobody']).optional(),
});

/** One field of the card, and the change that it stands for once the user has confirmed it. */
interface Proposal {
  field: ApprovalField;
  change(consent: Consent): IssueChanges;
}

export function updateIssueTool(linear: Linear): Tool {
  return defineTool({
    name: 'update_issue',
    description: 'Change a Linear issue. Give only the fields that change. The user confirms it first.',
    input: inputSchema,
    readOnly: false,
    async prepare(input, signal) {
      const issue = await askLinear(linear, (tracker) => tracker.issue(input.issue, signal));
      const proposals = await propose(linear, issue, input, signal);
      if (proposals.length === 0) {
        throw new Failure('refused', 'Give at least one of title, description, priority, state and assignee.');
      }
      const outbox = await linear.outbox();
      const line = { verb: 'Update', subject: issue.identifier };
      const fields = [issueField(issue), ...proposals.map(({ field }) => field)];
      const description = fields.find(({ name }) => name === 'description')?.value;
      const approval = card(`Update ${issue.identifier}`, 'Update issue', fields, caution(issue, description));
      return {
        line,
        approval,
        async run(consent) {
          const changes = proposals.reduce<IssueChanges>((all, it) => ({ ...all, ...it.change(consent) }), {});
          if (await wasChangedMeanwhile(linear, issue, changes, signal)) {
            throw notSent(
              `Someone changed ${issue.identifier} while the card was open (see get_issue)`,
              consent.values,
            );
          }
          signal.throwIfAborted();
          const remark = proposals.map(({ field }) => field.name).join(', ');
          return reportDelivery(
            {
              approval,
              consent,
              delivery: outbox.updateIssue(issue, changes),
              waitingLine: line,
              sent: () => ({ content: `Updated ${issue.identifier}.`, line: { ...line, verb: 'Updated', remark } }),
            },
            signal,
          );
        },
      };
    },
  });
}

async function propose(
  linear: Linear,
  issue: DescribedIssue,
  { title, description, priority, state, assignee }: z.infer<typeof inputSchema>,
  signal: AbortSignal,
): Promise<Proposal[]> {
  const redact = await redactorForCard(linear, signal);
  const proposals: Proposal[] = [];
  if (title !== undefined) {
    const field = { name: 'title', label: 'Title', value: redact(title), control: 'line' } as const;
    proposals.push({ field, change: (consent) => ({ title: editedTitle(consent) }) });
  }
  if (description !== undefined) {
    const field = { name: 'description', label: 'Description', value: redact(description), control: 'text' } as const;
    proposals.push({ field, change: ({ values }) => ({ description: values.description }) });
  }
  if (priority !== undefined) {
    const choice = prioritySelect(priority);
    proposals.push({ field: choice.field, change: (consent) => ({ priority: choice.chosen(consent) }) });
  }
  if (state !== undefined) proposals.push(await proposeState(linear, issue, state, signal));
  if (assignee !== undefined) {
    const viewer = await askLinear(linear, (tracker) => tracker.viewer(signal));
    const nobody = { id: null, name: 'Nobody' };
    const people = [viewer, nobody];
    const choice = select('Assignee', people, ({ name }) => name, assignee === 'me' ? viewer : nobody);
    proposals.push({ field: choice.field, change: (consent) => ({ assigneeId: choice.chosen(consent).id }) });
  }
  return proposals;
}

async function proposeState(
  linear: Linear,
  issue: DescribedIssue,
  text: string,
  signal: AbortSignal,
): Promise<Proposal> {
  // Linear refuses a duplicate that is not linked to its original.
  const all = await askLinear(linear, (tracker) => tracker.states(issue.team.id, signal));
  const states = all.filter(({ type }) => type !== 'duplicate');
  const wanted = text.trim().normalize().toLowerCase();
  const initial = states.find(({ name }) => name.normalize().toLowerCase() === wanted) ?? firstState(states, wanted);
  if (!initial) {
    const names = states.map(({ name, type }) => `${name} (${type})`).join(', ');
    throw new Failure('refused', `${issue.identifier} cannot move to that state. Use one of: ${names}.`);
  }
  const choice = select('State', states, ({ name }) => name, initial);
  return { field: choice.field, change: (consent) => ({ stateId: choice.chosen(consent).id }) };
}

function caution(issue: DescribedIssue, description: string | undefined): string | undefined {
  if (description === undefined || !issue.description.trim()) return undefined;
  const { length } = issue.description;
  return [
    'This replaces the whole description.',
    description.length < length / 2 && `It shrinks from ${length} characters to ${description.length}.`,
    countPlaceholders(description) > 0 && 'Redacted values are not put back.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** Whether someone changed these fields while the card was open. When offline, the outbox checks later. */
async function wasChangedMeanwhile(
  linear: Linear,
  seen: DescribedIssue,
  changes: IssueChanges,
  signal: AbortSignal,
): Promise<boolean> {
  const latest = await askLinear(linear, (tracker) => tracker.issue(seen.id, signal)).catch(() => seen);
  const [before, now] = [valuesOf(seen), valuesOf(latest)];
  return changedFields(changes).some((field) => now[field] !== before[field] && now[field] !== changes[field]);
}
