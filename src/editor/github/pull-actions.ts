import * as vscode from 'vscode';
import { textBlock } from '../../agent/model';
import { Failure } from '../../base/failure';
import { plural } from '../../base/text';
import { mergeAsUser } from '../../git/commit-files';
import { feedbackText } from '../../github/following/feedback-text';
import type { MergeMethod, PullRequest } from '../../github/records';
import type { Env } from '../../shell/environment';
import type { ChatFeature } from '../chat/chat';
import { unsavedFiles } from '../issues/unsaved-files';
import { plainText } from '../text';
import type { Checkout } from './checkouts';

// What the buttons of an open pull request do.

const METHODS: Record<MergeMethod, string> = {
  squash: 'Squash and merge',
  merge: 'Create a merge commit',
  rebase: 'Rebase and merge',
};
const CI = {
  passed: 'Its checks have passed.',
  none: 'No checks have run on it.',
  pending: 'Its checks are still running.',
  failed: 'A check has failed.',
};

const ask = (question: string, detail: string, ...answers: string[]): Thenable<string | undefined> =>
  vscode.window.showInformationMessage(plainText(question), { modal: true, detail }, ...answers);

/** Switches to the pull request's branch, after asking. False if the user declines. */
async function beOnBranch({ repository }: Checkout, { branch, number }: PullRequest): Promise<boolean> {
  if ((await repository.currentBranch()) === branch) return true;
  const hasWork = unsavedFiles.exist(repository) || (await repository.hasUncommittedWork());
  const detail = `Pull request #${number} is on that branch.${hasWork ? ' Your uncommitted changes are stashed: get them back with “Git: Pop Stash”.' : ''}`;
  if (!(await ask(`Switch to ${branch}?`, detail, 'Switch'))) return false;
  await unsavedFiles.save(repository);
  await repository.switchTo(branch, {
    base: undefined,
    stashAs: hasWork ? `Before pull request #${number}` : undefined,
  });
  return true;
}

/** Like `beOnBranch`, but fetches a missing branch first: another clone may have opened the pull request. */
async function checkOut(checkout: Checkout, pull: PullRequest): Promise<boolean> {
  if (!(await checkout.repository.branches()).includes(pull.branch)) await checkout.pulls.fetch('head', pull.branch);
  return beOnBranch(checkout, pull);
}

/** The chat that opened it, unless that has been deleted or the user has gone back from it. */
async function chatOf({ origin }: PullRequest, chat: ChatFeature): Promise<string | undefined> {
  const { id, issue } =
    (origin.kind === 'chat' && origin.id ? await chat.journalOf(origin.id) : undefined)?.header ?? {};
  return id && (!issue || (await chat.chatsAbout(issue.id)).includes(id)) ? id : undefined;
}

/** Brings what the pull request asks for into its chat, as quoted data. */
export async function fix(checkout: Checkout, pull: PullRequest, chat: ChatFeature): Promise<void> {
  const feedback = await checkout.pulls.feedback(pull.number);
  const { failures } = feedback;
  const threads = feedback.threads.filter(({ comments }) => comments.some(({ isNew }) => isNew));
  const reviews = feedback.reviews.filter(({ isNew, requestsChanges }) => isNew || requestsChanges);
  const text = feedbackText({ ...feedback, threads, reviews });
  if (!text) return checkout.watcher.refresh({ fresh: true });
  if (!(await checkOut(checkout, pull))) return;

  const remarks = threads.length + reviews.length;
  const counts = [
    failures.length > 0 && plural(failures.length, 'failed check'),
    remarks > 0 && plural(remarks, 'review comment'),
  ];
  const label = counts.filter(Boolean).join(' and ');
  const request = `Pull request #${pull.number} has ${label}. Fix ${failures.length + remarks > 1 ? 'them' : 'it'}.${remarks > 0 ? ' Then reply to each comment.' : ''}`;
  await chat.sendTo({ chatId: await chatOf(pull, chat), issueId: pull.issues[0]?.id }, request, [
    { label: `#${pull.number}: ${label}`, content: [textBlock(text)] },
  ]);
}

/** Merges a branch of the remote into the pull request's, here. Nothing is pushed. */
export async function mergeIn(
  { pulls, repository }: Checkout,
  env: Env,
  side: 'base' | 'head',
  branch: string,
): Promise<void> {
  const commit = await pulls.fetch(side, branch);
  await mergeAsUser(repository.root, env, commit, side === 'base' ? `Merge ${branch}` : `Merge the remote’s ${branch}`);
}

export async function catchUp(checkout: Checkout, pull: PullRequest, env: Env): Promise<void> {
  if (await checkOut(checkout, pull)) await mergeIn(checkout, env, 'base', pull.base);
}

/** Asks for the method, and merges `commit` or nothing. */
export async function merge({ pulls }: Checkout, pull: PullRequest, commit: string): Promise<void> {
  const { number, title, base, status, issues } = pull;
  if (status?.commit !== commit) {
    const message = `Pull request #${number} has new commits since you looked. Review them, then merge again.`;
    throw new Failure('conflict', message, { code: 'head_moved' });
  }
  const detail = [
    `${title}, at commit ${commit.slice(0, 7)}.`,
    CI[status.ci],
    status.openThreads > 0 && `It has ${plural(status.openThreads, 'open thread')}.`,
    issues.length > 0 && `${issues.map(({ identifier }) => identifier).join(', ')} will be done.`,
  ];
  const labels = status.mergeMethods.map((it) => METHODS[it]);
  const chosen = await ask(`Merge pull request #${number} into ${base}?`, detail.filter(Boolean).join(' '), ...labels);
  const method = status.mergeMethods.find((it) => METHODS[it] === chosen);
  if (!method) return;
  const { outcome } = await pulls.merge(number, { commit, method });
  if (outcome === 'pending') throw new Failure('unavailable', `GitHub is still working on the merge of #${number}.`);
}
