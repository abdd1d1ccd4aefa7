import { type Grouping, type Issue, priorityName, priorityRank } from '../issue';

interface Group {
  key: string;
  name: string;
  issues: Issue[];
}

type Place = Omit<Group, 'issues'> & { rank: number };

const STATE_TYPES = ['started', 'unstarted', 'triage', 'backlog'];
const LAST = Number.MAX_SAFE_INTEGER;
const collator = new Intl.Collator('en', { numeric: true });

function stateRank({ state }: Issue): number {
  return STATE_TYPES.includes(state.type) ? STATE_TYPES.indexOf(state.type) : STATE_TYPES.length;
}

/** Urgent first and no priority last. Ties go by state and identifier, so that rows do not jump at each sync. */
export function byPriority(a: Issue, b: Issue): number {
  return (
    priorityRank(a.priority) - priorityRank(b.priority) ||
    stateRank(a) - stateRank(b) ||
    collator.compare(a.identifier, b.identifier)
  );
}

const PLACES: Record<Grouping, (issue: Issue, manyTeams: boolean) => Place> = {
  // Each team has states of its own. Those with one name and type share a group.
  state: (issue) => ({
    key: `${issue.state.type} ${issue.state.name}`,
    name: issue.state.name,
    rank: stateRank(issue),
  }),
  priority: ({ priority }) => ({ key: String(priority), name: priorityName(priority), rank: priorityRank(priority) }),
  project: ({ project }) =>
    project ? { key: project.id, name: project.name, rank: 0 } : { key: '', name: 'No project', rank: LAST },
  cycle({ cycle, team }, manyTeams) {
    if (!cycle) return { key: '', name: 'No cycle', rank: LAST };
    const name = cycle.name ?? `Cycle ${cycle.number}`;
    return { key: cycle.id, name: manyTeams ? `${name} (${team.key})` : name, rank: Date.parse(cycle.startsAt) };
  },
};

/** The sidebar's order. */
export function groupIssues(issues: Issue[], grouping: Grouping): Group[] {
  const manyTeams = new Set(issues.map(({ team }) => team.id)).size > 1;
  const groups = new Map<string, Group & Place & { position: number }>();
  for (const issue of issues.toSorted(byPriority)) {
    const place = PLACES[grouping](issue, manyTeams);
    const group = groups.get(place.key) ?? { ...place, position: LAST, issues: [] };
    if (grouping === 'state') group.position = Math.min(group.position, issue.state.position);
    group.issues.push(issue);
    groups.set(place.key, group);
  }
  return [...groups.values()].sort(
    (a, b) => a.rank - b.rank || a.position - b.position || collator.compare(a.name, b.name),
  );
}
