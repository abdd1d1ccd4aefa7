import * as vscode from 'vscode';
import type { Store } from '../../base/storage/store';
import type { Grouping, Issue, IssueDetail, Viewer } from '../../linear/issue';
import { orCached } from '../../linear/issues/directory';
import type { Outbox } from '../../linear/issues/outbox';
import { readGrouping, saveGrouping } from '../../linear/issues/preferences';
import { todoTags } from '../../linear/issues/todo-tags';
import type { Tracker } from '../../linear/tracker';
import { issueIntentSchema } from '../../protocol/issues';
import { freshRedactor, type Secrets } from '../../workspace/secrets/secrets';
import type { Feature } from '../commands';
import type { Keys } from '../connections/keys';
import type { Log } from '../log';
import type { Panel } from '../panel';
import { showChangesIn } from '../show';
import { plainText } from '../text';
import { startBranch } from './branch';
import { connectLinear } from './connection';
import { createIssue, createIssueFromCode } from './create-issue';
import { startDetail } from './detail';
import { findIssue } from './find-issue';
import { provideInCode } from './in-code';
import { pickGrouping, pickPriority, pickState } from './pickers';
import { startTodoTagger } from './todo-tagger';
import { listView, unsentView } from './views';

interface Needs {
  keys: Keys;
  panel: Panel;
  store: Store;
  log: Log;
  secrets: Secrets;
}

/** What the other features may ask of this one. The methods that reach Linear throw when it is not connected. */
export interface Issues extends Feature<'issues'> {
  tracker(): Promise<Tracker>;
  /** What is written through it shows in the panel by itself. */
  outbox(): Promise<Outbox>;
  viewer(): Promise<Viewer>;
  /** My open issues, from the cache. */
  assigned(): Issue[];
  /** Asks Linear only for an issue that is neither open nor in my list. */
  lookUp(reference: string): Promise<Issue>;
  readonly onDidSync: vscode.Event<{ manual: boolean }>;
  /** The issue in the detail view. */
  readonly openId: string | undefined;
  readonly onDidOpen: vscode.Event<string | undefined>;
  /** The detail view has read its issue, from the cache or from Linear. */
  readonly onDidLoad: vscode.Event<IssueDetail>;
  /** Reveals an issue, given its id, identifier or URL. */
  show(reference: string): Promise<void>;
  /** Has the user choose an issue from the whole workspace. */
  pick(title: string): Promise<Issue | undefined>;
}

// A thousand rows take longer to reach the panel than it takes to paint, so it gets a screenful first.
const FIRST_ROWS = 60;

export function startIssues({ keys, panel, store, log, secrets }: Needs): Issues {
  const linear = connectLinear(keys, store, freshRedactor(secrets));
  const show = showChangesIn(panel);
  const detail = startDetail(linear, show, () => panel.visible, log);
  const branch = startBranch(linear, show, log);
  const synced = new vscode.EventEmitter<{ manual: boolean }>();
  let grouping: Grouping = 'state';
  let maxRows = FIRST_ROWS;
  let painted: unknown[] = [];

  function paint(): void {
    const session = linear.current;
    const issues = session?.assigned();
    // Most events change only the status, and sorting a long list for each would hold up the panel.
    const inputs = [issues, grouping, maxRows];
    if (inputs.some((input, index) => input !== painted[index])) {
      show({ issueList: issues && listView(issues, grouping, maxRows) });
      painted = inputs;
    }
    const status = linear.status();
    show({
      issueSync: status,
      unsent: session?.unsent().map((write) => unsentView(write, status.failure, session)) ?? [],
      linearWorkspace: session?.knownViewer()?.organization.urlKey,
    });
  }

  async function reveal(issue: Issue): Promise<void> {
    await Promise.all([detail.open(issue.id, issue), panel.reveal('issues')]);
  }

  async function lookUp(reference: string): Promise<Issue> {
    const session = await linear.session();
    if (detail.issue?.id === reference) return detail.issue;
    const listed = session.assigned()?.find(({ id, identifier }) => [id, identifier].includes(reference));
    return listed ?? orCached(session.tracker.issue(reference), session.known(reference));
  }

  const pick = async (title: string, text?: string): Promise<Issue | undefined> =>
    findIssue(await linear.session(), title, text);

  async function search(text?: string): Promise<void> {
    const issue = await pick('Open Issue', text);
    if (issue) await reveal(issue);
  }

  async function refresh(): Promise<void> {
    await Promise.all([(await linear.session()).refresh(), detail.reload()]);
  }

  async function create(uri?: unknown, range?: unknown): Promise<void> {
    const session = await linear.session();
    const issue = await (uri instanceof vscode.Uri && range instanceof vscode.Range
      ? createIssueFromCode(session, new vscode.Location(uri, range), { store, secrets })
      : createIssue(session, { title: '' }));
    if (!issue) return;
    const message = plainText(`Created ${issue.identifier}: ${issue.title}`);
    void vscode.window.showInformationMessage(message, 'Open').then((chosen) => chosen && reveal(issue));
  }

  panel.handle(issueIntentSchema, {
    refreshIssues: refresh,
    showAllIssues() {
      maxRows = Infinity;
      paint();
    },
    createIssue: () => create(),
    searchIssues: ({ text }) => search(text),
    showIssue: ({ id }) => detail.open(id),
    showLinkedIssue: ({ identifier }) => issues.show(identifier),
    closeIssue: () => detail.open(undefined),
    startWork: ({ id }) => branch.startWork(id),
    async groupIssues() {
      grouping = (await pickGrouping(grouping)) ?? grouping;
      paint();
      await saveGrouping(store, grouping);
    },
    async changeState({ id }) {
      const [{ directory, outbox }, issue] = await Promise.all([linear.session(), lookUp(id)]);
      const stateId = await pickState(
        `State of ${issue.identifier}`,
        await directory.states(issue.team.id),
        issue.state.id,
      );
      if (stateId && stateId !== issue.state.id) await outbox.updateIssue(issue, { stateId });
    },
    async changePriority({ id }) {
      const [{ outbox }, issue] = await Promise.all([linear.session(), lookUp(id)]);
      const priority = await pickPriority(`Priority of ${issue.identifier}`, issue.priority);
      if (priority !== undefined && priority !== issue.priority) await outbox.updateIssue(issue, { priority });
    },
    async postComment({ id, body }) {
      const [{ outbox }, issue] = await Promise.all([linear.session(), lookUp(id)]);
      await outbox.comment(issue, body);
    },
    retryWrite: async ({ id }) => (await linear.session()).outbox.retry(id),
    async discardWrite({ id }) {
      const session = await linear.session();
      await session.outbox.discard(id);
      await todoTags(store, session).remove(id);
    },
  });

  const subscriptions = vscode.Disposable.from(
    linear,
    detail,
    branch,
    synced,
    provideInCode(linear),
    startTodoTagger(linear, store, log),
    linear.onEvent((event) => (event.type === 'synced' ? synced.fire(event) : paint())),
  );
  paint();
  readGrouping(store).then(
    (saved) => {
      grouping = saved ?? grouping;
      paint();
    },
    (error: unknown) => log.error(error),
  );

  const issues: Issues = {
    commands: {
      refreshIssues: refresh,
      createIssue: create,
      openIssue: (reference) => (typeof reference === 'string' ? issues.show(reference) : search()),
      async startWork(reference) {
        const chosen = typeof reference === 'string' ? reference : (await pick('Start Work on Issue'))?.id;
        if (chosen) await branch.startWork(chosen);
      },
    },
    tracker: async () => (await linear.session()).tracker,
    outbox: async () => (await linear.session()).outbox,
    viewer: async () => (await linear.session()).viewer(),
    assigned: () => linear.current?.assigned() ?? [],
    lookUp,
    onDidSync: synced.event,
    get openId() {
      return detail.id;
    },
    onDidOpen: detail.onDidOpen,
    onDidLoad: detail.onDidLoad,
    show: async (reference) => reveal(await lookUp(reference)),
    pick,
    dispose: () => void subscriptions.dispose(),
  };
  return issues;
}
