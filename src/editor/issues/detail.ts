import * as vscode from 'vscode';
import { describeFailure, type FailureInfo } from '../../base/failure';
import type { Issue, IssueDetail } from '../../linear/issue';
import { uploadsIn } from '../../linear/issues/markdown';
import type { IssueSession } from '../../linear/issues/session';
import { DETAIL_POLL_MS } from '../../linear/issues/sync';
import type { Log } from '../log';
import type { Show } from '../show';
import type { Linear, LinearEvent } from './connection';
import { bodyView, summaryView } from './views';

const MAX_IMAGES = 20;
const MAX_IMAGE_CHARACTERS = 40_000_000;

interface Open {
  id: string;
  /** The newest copy of the issue's own fields, from the list, a write or the detail. */
  issue?: Issue;
  detail?: IssueDetail;
  /** Stands in for the detail while the rest of its lists is on the way. */
  start?: IssueDetail;
  failure?: FailureInfo;
  images: Record<string, string>;
  loadedAt: number;
  loading?: AbortController;
}

interface Detail {
  readonly id: string | undefined;
  /** As the user sees it. */
  readonly issue: Issue | undefined;
  open(id: string | undefined, known?: Issue): Promise<void>;
  reload(): Promise<void>;
  readonly onDidOpen: vscode.Event<string | undefined>;
  readonly onDidLoad: vscode.Event<IssueDetail>;
  dispose(): void;
}

/** The issue in the detail view. It paints from what is at hand, then from Linear. */
export function startDetail(linear: Linear, show: Show, isVisible: () => boolean, log: Log): Detail {
  const opened = new vscode.EventEmitter<string | undefined>();
  const loaded = new vscode.EventEmitter<IssueDetail>();
  let current: Open | undefined;

  const shownIssue = (): Issue | undefined => current?.issue && linear.current?.withUnsentChanges(current.issue);
  const listed = (id: string): Issue | undefined => linear.current?.listed(id);

  function paint(): void {
    const [issue, body] = [shownIssue(), current?.detail ?? current?.start];
    show({
      issueImages: current?.images ?? {},
      openIssue: current && {
        id: current.id,
        summary: issue && summaryView(issue),
        body: body && bodyView(body),
        failure: current.failure,
      },
    });
  }

  function takeIn(view: Open, copy: Issue | undefined): void {
    if (copy && copy.updatedAt >= (view.issue?.updatedAt ?? '')) view.issue = copy;
  }

  async function loadImages(
    view: Open,
    detail: IssueDetail,
    { tracker }: IssueSession,
    signal: AbortSignal,
  ): Promise<void> {
    const urls = await uploadsIn([detail.description, ...detail.comments.map(({ body }) => body)], tracker);
    const missing = urls.slice(0, MAX_IMAGES).filter((url) => !(url in view.images));
    const fetchOne = async (url: string): Promise<void> => {
      const { mediaType, base64 } = await tracker.image(url, signal);
      const size = Object.values(view.images).reduce((sum, data) => sum + data.length, base64.length);
      if (size <= MAX_IMAGE_CHARACTERS) view.images = { ...view.images, [url]: `data:${mediaType};base64,${base64}` };
    };
    // An image that does not load stays a link.
    await Promise.all(
      missing.map((url) => fetchOne(url).catch((error: unknown) => signal.aborted || log.error(error))),
    );
  }

  async function reload(): Promise<void> {
    const view = current;
    if (!view) return;
    view.loading?.abort();
    const { signal } = (view.loading = new AbortController());
    view.loadedAt = Date.now();
    try {
      const session = await linear.session();
      const cached = view.detail ? undefined : await session.cachedDetail(view.id);
      signal.throwIfAborted();
      if (cached) {
        view.detail = cached;
        paint();
        loaded.fire(cached);
      }
      const detail = await session.detail(view.id, signal, (start) => {
        view.start = start;
        paint();
      });
      signal.throwIfAborted();
      Object.assign(view, { detail, failure: undefined });
      takeIn(view, detail);
      paint();
      loaded.fire(detail);
      // With the states at hand, the picker opens at once, and offline too.
      session.directory.states(detail.team.id).catch((error: unknown) => log.error(error));
      await loadImages(view, detail, session, signal);
    } catch (error) {
      if (!signal.aborted) Object.assign(view, { failure: describeFailure(error), start: undefined });
    }
    paint();
  }

  async function open(id: string | undefined, known?: Issue): Promise<void> {
    if (id !== current?.id) {
      current?.loading?.abort();
      current = id ? { id, issue: known ?? listed(id), images: {}, loadedAt: 0 } : undefined;
      paint();
      opened.fire(id);
    }
    await reload();
  }

  function follow(event: LinearEvent): void {
    if (!current) return;
    if (event.type === 'replaced') return void open(undefined);
    takeIn(current, listed(current.id));
    if (event.type === 'sent' && event.write.kind !== 'createIssue' && event.write.issue.id === current.id) {
      takeIn(current, event.issue);
      const { comment } = event;
      if (comment && current.detail) {
        const others = current.detail.comments.filter(({ id }) => id !== comment.id);
        const comments = [...others, comment].sort((a, b) => a.createdAt.localeCompare(b.createdAt));
        current.detail = { ...current.detail, comments };
      }
      void reload();
    }
    if (event.type === 'synced' && isVisible()) {
      const isBehind = current.issue?.updatedAt !== current.detail?.updatedAt || current.failure !== undefined;
      // A new comment need not move the issue's updatedAt, so the issue is also read again now and then.
      if (isBehind || Date.now() - current.loadedAt >= DETAIL_POLL_MS) void reload();
    }
    paint();
  }

  const subscriptions = vscode.Disposable.from(opened, loaded, linear.onEvent(follow));
  paint();
  return {
    get id() {
      return current?.id;
    },
    get issue() {
      return shownIssue();
    },
    open,
    reload,
    onDidOpen: opened.event,
    onDidLoad: loaded.event,
    dispose: () => void subscriptions.dispose(),
  };
}
