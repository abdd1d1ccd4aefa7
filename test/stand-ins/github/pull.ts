import { randomUUID } from 'node:crypto';
import type { Repository } from './repository';

export type MergeMethod = 'merge' | 'squash' | 'rebase';
type ReviewState = 'APPROVED' | 'CHANGES_REQUESTED' | 'COMMENTED' | 'DISMISSED' | 'PENDING';
/** A login that ends in [bot] is an app's. */
export type Comment = { id: string; number: number; author: string; body: string; url: string };
export type Review = Comment & { state: ReviewState; commit: string };
export type Thread = { id: string; path: string; line: number | null; isResolved: boolean; comments: Comment[] };

let lastId = 1000;
let lastTime = 0;
export const nextId = () => ++lastId;
/** GitHub's times are whole seconds. Here no two are the same. */
export function now() {
  lastTime = Math.max(Math.floor(Date.now() / 1000), lastTime + 1);
  return new Date(lastTime * 1000).toISOString().replace('.000', '');
}

/** A pull request. Its methods do what a person does on GitHub's pages. */
export class Pull {
  id = `PR_${randomUUID()}`;
  number: number;
  title = '';
  body: string | null = null;
  state: 'open' | 'closed' | 'merged' = 'open';
  draft = false;
  isQueued = false;
  createdAt = now();
  updatedAt = this.createdAt;
  endedAt: string | null = null;
  mergeCommit: string | null = null;
  reviews: Review[] = [];
  threads: Thread[] = [];
  /** The conversation, outside the threads. */
  comments: Comment[] = [];
  private lastHead = '';
  private computedFor = '';

  constructor(
    readonly repository: Repository,
    readonly head: { repository: Repository; branch: string },
    public base: string,
    readonly author: string,
  ) {
    this.number = repository.pulls.length + 1;
  }

  get url() {
    return `${this.repository.url}/pull/${this.number}`;
  }

  /** The head commit. It follows the branch while the pull request is open. */
  get commit(): string {
    const { repository, branch } = this.head;
    const tip = this.state === 'open' && repository.bare.tip(branch);
    if (tip && tip !== this.lastHead) {
      this.repository.bare.git('fetch', '--quiet', repository.bare.folder, `+${tip}:refs/pull/${this.number}/head`);
      this.lastHead = tip;
      this.edit({ isQueued: false });
    }
    return this.lastHead;
  }

  edit(fields: Partial<Pick<Pull, 'title' | 'body' | 'base' | 'draft' | 'state' | 'isQueued' | 'endedAt'>> = {}) {
    Object.assign(this, fields, { updatedAt: now() });
  }

  comment(author: string, body: string): Comment {
    this.comments.push(this.written(author, body));
    return this.comments.at(-1)!;
  }

  review(author: string, state: ReviewState, body = ''): Review {
    this.reviews.push({ ...this.written(author, body), state, commit: this.commit });
    return this.reviews.at(-1)!;
  }

  startThread(author: string, body: string, { path = 'README.md', line = 1 as number | null } = {}): Thread {
    const thread = { id: `PRRT_${randomUUID()}`, path, line, isResolved: false, comments: [] };
    this.threads.push(thread);
    this.reply(thread, author, body);
    return thread;
  }

  reply(thread: Thread, author: string, body: string): Comment {
    this.review(author, 'COMMENTED');
    thread.comments.push(this.written(author, body));
    return thread.comments.at(-1)!;
  }

  close() {
    this.end('closed');
  }

  reopen() {
    this.edit({ state: 'open', endedAt: null });
  }

  /** Merges it for real, whatever the repository's rules say. That is also how a queue finishes. */
  merge(method: MergeMethod = 'squash', by = 'teammate') {
    const { commit, base, title, number } = this;
    this.mergeCommit = this.repository.bare.merge(base, commit, method, `${title} (#${number})`, by);
    this.end('merged');
  }

  get decision() {
    const opinions = this.reviews.filter((it) => it.state !== 'COMMENTED' && this.repository.canWrite(it.author));
    const latest = [...new Map(opinions.map(({ author, state }) => [author, state])).values()];
    if (latest.includes('CHANGES_REQUESTED')) return 'CHANGES_REQUESTED';
    if (latest.includes('APPROVED')) return 'APPROVED';
    return this.repository.rules.approval ? 'REVIEW_REQUIRED' : null;
  }

  /** GitHub's `mergeable_state`. */
  get mergeState() {
    const { bare, rules } = this.repository;
    const [base, head] = [bare.tip(this.base)!, this.commit];
    if (!bare.mergedTree(base, head)) return 'dirty';
    if (this.draft) return 'draft';
    if (rules.upToDate && !bare.contains(head, base)) return 'behind';
    const isApproved = !rules.approval || this.decision === 'APPROVED';
    return isApproved && rules.checks.every((name) => this.repository.hasPassed(head, name)) ? 'clean' : 'blocked';
  }

  /** The first look after a change only starts the computing. */
  askMergeState() {
    const commits = `${this.repository.bare.tip(this.base)} ${this.commit}`;
    const isComputed = this.computedFor === commits;
    this.computedFor = commits;
    return isComputed && this.state === 'open' ? this.mergeState : 'unknown';
  }

  /** Why the API would not merge it. */
  obstacle(method: MergeMethod): string | undefined {
    if (!this.repository.mergeMethods.includes(method)) return `${method} merges are not allowed on this repository.`;
    if (this.state !== 'open') return 'Pull Request is not mergeable';
    return {
      dirty: 'Pull Request has merge conflicts',
      draft: 'Pull Request is still a draft',
      behind: 'Head branch is out of date.',
      blocked: 'Required reviews or status checks have not passed.',
    }[this.mergeState];
  }

  private end(state: 'closed' | 'merged') {
    this.lastHead = this.commit;
    this.edit({ state, endedAt: now(), isQueued: false });
  }

  private written(author: string, body: string): Comment {
    const number = nextId();
    this.edit();
    return { id: `C_${number}`, number, author, body, url: `${this.url}#comment-${number}` };
  }
}
