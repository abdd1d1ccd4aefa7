import type { FailureInfo } from '../../base/failure';
import { paragraphs } from '../../base/markdown';
import type { Grouping, Issue, IssueChanges, IssueDetail, IssueLink, State } from '../../linear/issue';
import { changedFields, priorityName } from '../../linear/issue';
import { groupIssues } from '../../linear/issues/groups';
import type { IssueSession } from '../../linear/issues/session';
import { willBeResent, type Write } from '../../linear/writes';
import type { IssueBody, IssueRow, IssuesState, IssueSummary, LinkedIssue, Unsent } from '../../protocol/issues';

type Names = Pick<IssueSession, 'knownViewer' | 'stateName'>;

const STATE_ICONS: Partial<Record<string, string>> = {
  triage: 'issue-reopened',
  backlog: 'issue-draft',
  started: 'color-mode',
  completed: 'pass-filled',
  canceled: 'circle-slash',
  duplicate: 'circle-slash',
};

export function stateIcon(state: State): string {
  return STATE_ICONS[state.type] ?? 'circle-large';
}

function linkView({ id, identifier, title, state }: IssueLink): LinkedIssue {
  return { id, identifier, title, state: { name: state.name, type: state.type, icon: stateIcon(state) } };
}

function rowView(issue: Issue): IssueRow {
  return {
    ...linkView(issue),
    priority: { level: issue.priority, name: priorityName(issue.priority) },
    project: issue.project?.name,
    cycle: issue.cycle ? (issue.cycle.name ?? `Cycle ${issue.cycle.number}`) : undefined,
    cycleNumber: issue.cycle?.number,
    labels: issue.labels,
  };
}

export function listView(issues: Issue[], grouping: Grouping, maxRows: number): IssuesState['issueList'] {
  let room = maxRows;
  const groups = groupIssues(issues, grouping).map(({ key, name, issues }) => {
    const rows = issues.slice(0, room).map(rowView);
    room -= rows.length;
    return { key, name, count: issues.length, rows };
  });
  return { grouping, groups };
}

const isWebAddress = (url: string): boolean => /^https?:\/\//i.test(url);

export function summaryView(issue: Issue): IssueSummary {
  const { url, project, assignee, archivedAt } = issue;
  return { ...rowView(issue), url, projectUrl: project?.url, assignee: assignee?.name, archived: archivedAt !== null };
}

export function bodyView(issue: IssueDetail): IssueBody {
  const relatives = Object.entries({
    'Blocked by': issue.blockedBy,
    Blocks: issue.blocks,
    Parent: issue.parent ? [issue.parent] : [],
    'Sub-issues': issue.children,
  }).flatMap(([heading, links]) => (links.length ? [{ heading, issues: links.map(linkView) }] : []));
  const attachments = issue.attachments.map((it) => (isWebAddress(it.url) ? it : { ...it, url: '' }));
  return { description: issue.description, comments: issue.comments, attachments, relatives };
}

/** A write that a crash cut short has no failure of its own, and waits for whatever the sync waits for. */
export function unsentView(write: Write, syncFailure: FailureInfo | undefined, session: Names): Unsent {
  const { id, failure = willBeResent(syncFailure) ? syncFailure : undefined } = write;
  const status = failure ? (willBeResent(failure) ? 'waiting' : 'stuck') : 'sending';
  const common = { id, failure, status, isComment: false } as const;
  if (write.kind === 'createIssue') {
    const { title, description } = write.fields;
    return { ...common, label: 'New issue', text: paragraphs(title, description) };
  }
  const { id: issueId, identifier } = write.issue;
  if (write.kind !== 'updateIssue') {
    return { ...common, issueId, label: `Comment on ${identifier}`, text: write.body, isComment: true };
  }
  const fields = changedFields(write.changes).map((field) => {
    const [from, to] = [write.before, write.changes].map((values) => valueNames(values, session)[field]);
    const values = to === undefined ? '' : ` (${from === undefined || from === to ? '' : `${from} → `}${to})`;
    return `${field.replace(/Id$/, '')}${values}`;
  });
  const label = fields.length
    ? `New ${new Intl.ListFormat('en').format(fields)} of ${identifier}`
    : `Restoring ${identifier}`;
  return { ...common, issueId, label, text: write.changes.description };
}

/** Values as the user knows them. A description is too long for a label. */
function valueNames(values: IssueChanges, session: Names): Partial<Record<keyof IssueChanges, string>> {
  const { title, priority, stateId, assigneeId } = values;
  const isMine = assigneeId === session.knownViewer()?.id;
  return {
    title: title && `“${title}”`,
    priority: priority === undefined ? undefined : priorityName(priority),
    stateId: stateId && session.stateName(stateId),
    assigneeId: assigneeId === null ? 'nobody' : assigneeId && (isMine ? 'you' : 'a teammate'),
  };
}
