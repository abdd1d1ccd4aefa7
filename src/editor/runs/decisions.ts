import * as vscode from 'vscode';
import { runOptionsOf } from '../../app/options';
import { paragraphs } from '../../base/markdown';
import { shorten } from '../../base/text';
import type { Proposal } from '../../github/opening/open';
import type { Opened } from '../../github/pull-requests';
import type { AttemptAction } from '../../protocol/runs';
import { approve, previewApproval } from '../../runs/decisions/approve';
import { discard, previewDiscard } from '../../runs/decisions/discard';
import { checkOut } from '../../runs/decisions/finished-work';
import { deliveryOf, mergeProject, previewProjectMerge } from '../../runs/decisions/project';
import { type Finished, openFinished, proposeFinished } from '../../runs/decisions/pull-request';
import { sendBack } from '../../runs/decisions/send-back';
import type { ActiveRun, BacklogHost } from '../../runs/host';
import type { Attempt } from '../../runs/records';
import { subjectOf } from '../../runs/working/commits';
import { busy, confirm, listed } from '../dialogs';
import { withoutIcons } from '../text';
import type { Board } from './board';
import type { RunsNeeds } from './needs';

const REASON_BYTES = 600;

/** What the user does with finished work. Each shows what and where first. A second click meanwhile does nothing. */
export interface Decisions {
  decide(workId: string, action: AttemptAction): Promise<void>;
  deliverProject(runId: string): Promise<void>;
}

function warningAbout({ outcome }: Attempt): string | undefined {
  const reasons = shorten(outcome?.reasons.join(' ') ?? '', REASON_BYTES);
  if (outcome?.status === 'proven') return reasons;
  return `${outcome?.status === 'waiting' ? 'This work is not proven.' : 'This work did not pass.'} ${reasons}`;
}

export function createDecisions(needs: RunsNeeds, board: Board, follow: (run: ActiveRun) => Promise<void>): Decisions {
  const underWay = new Set<string>();
  const sayInStatusBar = (icon: string, text: string): void =>
    void vscode.window.setStatusBarMessage(`$(${icon}) ${withoutIcons(text)}`, 4_000);

  async function once(id: string, task: () => Promise<void>): Promise<void> {
    if (underWay.has(id)) return;
    underWay.add(id);
    await task().finally(() => (underWay.delete(id), board.refresh({ hasGitChanged: true })));
  }

  async function propose(host: BacklogHost, work: Finished): Promise<void> {
    const { signal } = new AbortController();
    const proposal = await busy('Preparing the pull request', () => proposeFinished(host, work, signal));
    const open = (edited: Proposal): Promise<Opened> =>
      openFinished(host, { ...edited, commit: proposal.commit }, signal).finally(() =>
        board.refresh({ hasGitChanged: true }),
      );
    await (await needs.github()).propose({ folder: host.path, proposal, open }, 'runs');
  }

  const actions: Record<AttemptAction, (found: ReturnType<Board['find']>) => Promise<void>> = {
    open_pull_request: ({ host, attempt }) => propose(host, { id: attempt.id }),
    async approve({ host, attempt }) {
      const { id, issue, branch, mergesInto, outcome } = attempt;
      const seen = await previewApproval(host, id);
      const then = seen.setsDone ? 'is set Done' : `stays open, since ${seen.target} is not the default branch`;
      const detail = paragraphs(
        warningAbout(attempt),
        listed(`These commits come along with ${branch}:`, seen.others),
        `${mergesInto ? 'The checks run again first.' : 'Nothing is pushed.'} ${issue.identifier} ${then}.`,
      );
      const isRisky = outcome?.status !== 'proven' || seen.others.length > 0;
      if (!(await confirm(`Merge ${issue.identifier} into ${seen.target}?`, detail, 'Merge', isRisky))) return;
      const given = { seen, settings: runOptionsOf(needs) };
      await busy(`Merging ${issue.identifier}`, () => approve(host, id, given, board.listener));
      sayInStatusBar('git-merge', `Merged ${issue.identifier} into ${seen.target}`);
      if (mergesInto) await board.open(undefined);
    },
    async check_out({ host, attempt }) {
      await checkOut(host, attempt.id);
      sayInStatusBar('git-branch', `Switched to ${attempt.branch}`);
    },
    async send_back({ host, attempt }) {
      const note = await vscode.window.showInputBox({
        title: `Send ${attempt.issue.identifier} back`,
        prompt: 'What should change? Your note is posted on the issue too.',
        value: attempt.note,
        ignoreFocusOut: true,
      });
      if (note !== undefined)
        await follow(await sendBack(host, attempt.id, { note, settings: runOptionsOf(needs) }, board.listener));
    },
    async discard({ host, attempt: { id, issue, branch } }) {
      const commits = await previewDiscard(host, id);
      const detail = paragraphs(
        `The branch ${branch} is deleted, and the issue goes back to the state that it had.`,
        listed('These commits are not the agent’s, and go with it:', commits.map(subjectOf)),
      );
      if (await confirm(`Discard the work on ${issue.identifier}?`, detail, 'Discard', commits.length > 0))
        await discard(host, id, commits);
    },
  };

  async function deliver({ host, project }: ReturnType<Board['projectOf']>): Promise<void> {
    const { step } = (await deliveryOf(host, project.branch)) ?? {};
    if (step === 'open_pull_request') await propose(host, project);
    if (step !== 'merge') return;
    const seen = await previewProjectMerge(host, project.branch);
    const detail = paragraphs(
      listed(`From ${project.branch}:`, seen.work),
      listed('These commits come along:', seen.others),
      'Nothing is pushed.',
    );
    if (!(await confirm(`Merge ${project.name} into ${seen.target}?`, detail, 'Merge'))) return;
    await busy(`Merging ${project.name}`, () => mergeProject(host, project.branch, seen));
    sayInStatusBar('git-merge', `Merged ${project.name} into ${seen.target}`);
  }

  return {
    decide: (id, action) => once(id, () => actions[action](board.find(id))),
    deliverProject: (id) => once(id, () => deliver(board.projectOf(id))),
  };
}
