import { randomUUID } from 'node:crypto';
import { Agents } from './agents';

export type Entity = { id: string; createdAt: string; updatedAt: string; archivedAt: string | null };
export type User = Entity & { name: string; apiKey: string };
export type State = Entity & { name: string; type: string; position: number; color: string };
export type Team = Entity & { key: string; name: string; states: State[]; defaultState: State; members: User[] };
export type Label = Entity & {
  name: string;
  color: string;
  /** Null for a label of the whole workspace. */
  team: Team | null;
  isGroup: boolean;
  retiredBy: User | null;
};
export type Project = Entity & {
  name: string;
  url: string;
  description: string;
  content: string | null;
  teams: Team[];
  trashed: true | null;
};
export type Cycle = Entity & { name: string | null; number: number; startsAt: string };
export type Attachment = Entity & { title: string; subtitle: string | null; url: string; sourceType?: string };
type GitRule = Entity & { team: Team; event: string; state: State | null; targetBranch: object | null };
type Relation = Entity & { type: string; issue: Issue; relatedIssue: Issue };
export type Document = Entity & { title: string; content: string; url: string };
export type Comment = Entity & {
  issue: Issue;
  body: string;
  url: string;
  user: User | null;
  parentId: string | null;
  botActor?: { name: string };
};
export type Issue = Entity & {
  identifier: string;
  previousIdentifiers: string[];
  title: string;
  description: string | null;
  url: string;
  branchName: string;
  priority: number;
  trashed: true | null;
  team: Team;
  state: State;
  assignee: User | null;
  delegate?: User | null;
  creator: User;
  project: Project | null;
  cycle: Cycle | null;
  parent: Issue | null;
  labels: Label[];
  attachments: Attachment[];
  comments: Comment[];
  /** Those whom a comment has subscribed. */
  subscribers: Set<User>;
};

/** States, labels and projects may be given by name, and a cycle by its number. */
export type IssueFields = Partial<Omit<Issue, 'state' | 'labels' | 'project' | 'cycle'>> & {
  state?: State | string;
  labels?: (Label | string)[];
  project?: Project | string | null;
  cycle?: number | null;
  number?: number;
};
type StateFields = Pick<State, 'name' | 'type'> & Partial<State>;

const stateColors: Record<string, string> = {
  triage: '#fc7840',
  backlog: '#bec2c8',
  unstarted: '#e2e2e2',
  started: '#f2c94c',
  completed: '#5e6ad2',
};
const labelColors = ['#eb5757', '#bb87fc', '#4ea7fc', '#4cb782', '#f2994a'];
const usualStates: StateFields[] = [
  { name: 'Backlog', type: 'backlog' },
  { name: 'Todo', type: 'unstarted' },
  { name: 'In Progress', type: 'started' },
  { name: 'In Review', type: 'started', color: '#4cb782' },
  { name: 'Done', type: 'completed' },
  { name: 'Canceled', type: 'canceled' },
  { name: 'Duplicate', type: 'duplicate' },
];
const site = 'https://linear.app/demo';

const slug = (text: string) => (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).slice(0, 8).join('-');

/** The data behind the stand-in. Tests arrange it with the builders and assert on its lists. */
export class Workspace {
  organization = { id: randomUUID(), name: 'Demo workspace', urlKey: 'demo' };
  users: User[] = [];
  teams: Team[] = [];
  issues: Issue[] = [];
  comments: Comment[] = [];
  relations: Relation[] = [];
  documents: Document[] = [];
  labels: Label[] = [];
  projects: Project[] = [];
  cycles: Cycle[] = [];
  gitRules: GitRule[] = [];
  agents = new Agents(this);
  /** With it, a link to a pull request is the integration's. Tests move the issue for it, with `updateIssue`. */
  hasGitHubIntegration = false;
  /** Every id ever given out: Linear does not free one when its record is deleted. */
  usedIds = new Set<string>();
  viewer: User;
  /** Workspaces and teams can keep this to their admins. */
  mayCreateLabels = true;
  /** Linear publishes no such limit, so the product has to cope with any. */
  maxProjectContent = Infinity;
  private lastTime = 0;
  private lastNumbers = new Map<Team, number>();

  constructor(apiKey: string) {
    this.viewer = this.addUser({ name: 'Demo user', apiKey });
  }

  addUser(fields: Partial<User> = {}): User {
    return this.add(this.users, { name: 'Teammate', apiKey: `lin_api_${randomUUID().slice(0, 8)}`, ...fields });
  }

  /** A state's position defaults to its place in the list, and the default state to the first one. */
  addTeam(fields: { key?: string; name?: string; states?: StateFields[]; members?: User[] } = {}): Team {
    const states = (fields.states ?? usualStates).map((state, position) =>
      this.add<State>([], { position, color: stateColors[state.type] ?? '#95a2b3', ...state }),
    );
    const { key = 'ENG', name = key === 'ENG' ? 'Engineering' : key, members = [this.viewer] } = fields;
    return this.add(this.teams, { key, name, states, defaultState: states[0], members });
  }

  /** By default the issue is the viewer's, unstarted, and in the first team, which is made if there is none. */
  addIssue({ number, ...fields }: IssueFields = {}): Issue {
    const team = fields.team ?? this.teams[0] ?? this.addTeam();
    const title = fields.title ?? `Issue ${this.issues.length + 1}`;
    return this.add<Issue>(this.issues, {
      ...this.nameIssue(team, title, number),
      previousIdentifiers: [],
      title,
      description: null,
      priority: 0,
      trashed: null,
      team,
      state: team.states.find((state) => state.type === 'unstarted') ?? team.defaultState,
      assignee: this.viewer,
      creator: this.viewer,
      project: null,
      cycle: null,
      parent: null,
      labels: [],
      attachments: [],
      comments: [],
      subscribers: new Set(),
      ...this.resolve(team, fields),
    });
  }

  /** Changes an issue as a teammate would. A new team gives it a new identifier. */
  updateIssue(issue: Issue, fields: IssueFields): Issue {
    const team = fields.team ?? issue.team;
    if (team !== issue.team) {
      issue.previousIdentifiers.push(issue.identifier);
      issue.state = team.states.find((state) => state.type === issue.state.type) ?? team.defaultState;
      Object.assign(issue, this.nameIssue(team, issue.title));
    }
    return Object.assign(issue, { updatedAt: this.now() }, this.resolve(team, fields));
  }

  archiveIssue(issue: Issue): void {
    this.updateIssue(issue, { archivedAt: this.now() });
  }

  trashIssue(issue: Issue): void {
    this.updateIssue(issue, { archivedAt: this.now(), trashed: true });
  }

  /** Removes an issue for good, which no query for changes can see. */
  purgeIssue(issue: Issue): void {
    this.issues = this.issues.filter((other) => other !== issue);
  }

  findIssue(reference: string): Issue | undefined {
    return this.issues.find((issue) => [issue.id, issue.identifier, ...issue.previousIdentifiers].includes(reference));
  }

  /** Leaves the issue's `updatedAt` alone, since Linear does not promise to move it. */
  addComment(issue: Issue, body: string, fields: Partial<Comment> = {}): Comment {
    const id = fields.id ?? randomUUID();
    const url = `${issue.url}#comment-${id.slice(0, 8)}`;
    const comment = this.add(this.comments, { issue, body, url, user: this.viewer, parentId: null, ...fields, id });
    issue.comments.push(comment);
    return comment;
  }

  deleteComment(comment: Comment): void {
    this.comments = this.comments.filter((other) => other !== comment);
    comment.issue.comments = comment.issue.comments.filter((other) => other !== comment);
  }

  addAttachment(issue: Issue, fields: Pick<Attachment, 'title' | 'url'> & Partial<Attachment>): Attachment {
    return this.add(issue.attachments, { subtitle: null, ...fields });
  }

  /** Says where a pull request's event moves the team's issues. A null state means nowhere. */
  addGitRule(team: Team, event: string, stateName: string | null, branchPattern?: string): GitRule {
    const state = team.states.find(({ name }) => name === stateName) ?? null;
    const targetBranch = branchPattern ? { branchPattern, isRegex: /[*^$]/.test(branchPattern) } : null;
    return this.add(this.gitRules, { team, event, state, targetBranch });
  }

  addRelation(issue: Issue, type: 'blocks' | 'related' | 'duplicate', relatedIssue: Issue, id?: string): Relation {
    return this.add(this.relations, { id, issue, type, relatedIssue });
  }

  /** By default the project is open to every team, those added later included. */
  addProject(fields: Pick<Project, 'name'> & Partial<Project>): Project {
    const url = `${site}/project/${slug(fields.name)}`;
    return this.add<Project>(this.projects, {
      url,
      description: '',
      content: null,
      teams: this.teams,
      trashed: null,
      ...fields,
    });
  }

  addLabel(fields: Pick<Label, 'name'> & Partial<Label>): Label {
    const color = labelColors[this.labels.length % labelColors.length];
    return this.add<Label>(this.labels, { color, team: null, isGroup: false, retiredBy: null, ...fields });
  }

  addDocument(fields: { title: string; content: string }): Document {
    return this.add(this.documents, { url: `${site}/document/${slug(fields.title)}`, ...fields });
  }

  /** The time, never the same twice, so that ordering and `updatedAt` filters are exact. */
  now(): string {
    this.lastTime = Math.max(Date.now(), this.lastTime + 1);
    return new Date(this.lastTime).toISOString();
  }

  add<T extends Entity>(list: T[], fields: Omit<T, keyof Entity> & Partial<Entity>): T {
    const createdAt = fields.createdAt ?? this.now();
    const entity = { createdAt, updatedAt: createdAt, archivedAt: null, ...fields, id: fields.id ?? randomUUID() } as T;
    this.usedIds.add(entity.id);
    list.push(entity);
    return entity;
  }

  private nameIssue(team: Team, title: string, number = (this.lastNumbers.get(team) ?? 0) + 1) {
    this.lastNumbers.set(team, Math.max(number, this.lastNumbers.get(team) ?? 0));
    const identifier = `${team.key}-${number}`;
    const branchName = `demo/${identifier.toLowerCase()}-${slug(title)}`;
    return { identifier, branchName, url: `${site}/issue/${identifier}/${slug(title)}` };
  }

  private resolve(team: Team, { state, labels, project, cycle, ...rest }: IssueFields): Partial<Issue> {
    const fields: Partial<Issue> = rest;
    if (state) {
      fields.state = typeof state === 'string' ? team.states.find(({ name }) => name === state) : state;
      if (!fields.state) throw new Error(`Team ${team.key} has no state named ${state}.`);
    }
    if (labels) fields.labels = labels.map((label) => (typeof label === 'string' ? this.label(label) : label));
    if (project !== undefined) fields.project = typeof project === 'string' ? this.project(project) : project;
    if (cycle !== undefined) fields.cycle = cycle === null ? null : this.cycle(cycle);
    return fields;
  }

  private label(name: string): Label {
    return this.labels.find((label) => label.name === name) ?? this.addLabel({ name });
  }

  private project(name: string): Project {
    return this.projects.find((project) => project.name === name) ?? this.addProject({ name });
  }

  private cycle(number: number): Cycle {
    const startsAt = new Date(Date.UTC(2026, 0, number * 14)).toISOString();
    const existing = this.cycles.find((cycle) => cycle.number === number);
    return existing ?? this.add(this.cycles, { number, name: null, startsAt });
  }
}
