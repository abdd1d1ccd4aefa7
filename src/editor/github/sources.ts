import { join } from 'node:path';
import * as vscode from 'vscode';
import { Failure } from '../../base/failure';
import { type Git, gitIn } from '../../base/git';
import { uncommit } from '../../git/commit-files';
import { writesIn } from '../../github/opening/chat-changes';
import {
  type Choices,
  commitWork,
  proposeWork,
  type Subject,
  surveyWork,
  takenFiles,
  type Work,
} from '../../github/opening/checkout-work';
import type { Proposal } from '../../github/opening/open';
import type { Opened, PullRequests } from '../../github/pull-requests';
import type { OpeningWork, Remedy } from '../../protocol/github';
import { realPathOf, uriOf } from '../workspace';
import type { About, Checkout, Checkouts } from './checkouts';
import { mergeIn } from './pull-actions';

const LISTED_OTHER_FILES = 100;

export interface Loaded {
  pulls: PullRequests;
  git: Git;
  proposal: Proposal;
  work: Omit<OpeningWork, 'remote' | 'report'>;
  /** Files whose latest text would miss the commit. */
  unsaved: vscode.TextDocument[];
}

/** Where the page's work comes from. */
export interface Source {
  key: string;
  load(choices: Choices): Promise<Loaded>;
  /** Makes the commit, if there is one to make. */
  commit?(choices: Choices, message: string): Promise<void>;
  /** Opens the pull request, for a source that does not do so in the usual way. */
  open?: (proposal: Proposal) => Promise<Opened>;
  showFile?(path: string): Promise<unknown>;
  /** The remedies that it can carry out just now. */
  remedies?(): Partial<Record<Remedy, () => Promise<void>>>;
}

/** A branch that is committed already, such as a run's. */
export interface Proposed extends Pick<Source, 'open'> {
  /** A folder of the user's checkout. */
  folder: string;
  proposal: Proposal;
}

export function proposalSource({ folder, proposal, open }: Proposed, pulls: PullRequests, git: Git): Source {
  const { branch, commit = `refs/heads/${branch}` } = proposal;
  return {
    key: `${folder} ${branch}`,
    open,
    async load() {
      const log = await git(['log', '-50', '--format=%s', commit, '--not', `--exclude=*/${branch}`, '--remotes', '--']);
      const work = { branch, files: [], moreFiles: 0, commits: log.split('\n').filter(Boolean), message: '' };
      return { pulls, git, proposal, work, unsaved: [] };
    },
  };
}

/** The work in the user's checkout, on an issue or from a chat. */
export function checkoutSource(about: About, checkouts: Checkouts, redact: (text: string) => Promise<string>): Source {
  let last: { checkout: Checkout; subject: Subject; git: Git; work: Work } | undefined;
  /** The commit that the page has made. */
  let made: string | undefined;

  async function survey(choices: Choices): Promise<NonNullable<typeof last>> {
    const found = await checkouts.locate(about);
    const lack = vscode.workspace.isTrusted ? 'Open a git repository' : 'Trust this workspace';
    if (!found) throw new Failure('refused', `${lack} to open a pull request.`);
    const { repository, env } = found.subject;
    return (last = { ...found, git: gitIn(repository.root, { env }), work: await surveyWork(found.subject, choices) });
  }

  return {
    key: `${about.issueId ?? ''} ${about.chatId ?? ''}`,
    async load(choices) {
      const { checkout, subject, git, work } = await survey(choices);
      const { proposal, message } = await proposeWork(subject, work);
      const others = work.files.filter(({ isChats }) => !isChats);
      const listed = [...work.files.filter(({ isChats }) => isChats), ...others.slice(0, LISTED_OTHER_FILES)];
      const files = listed.map(({ chatsText, ...file }) => ({ ...file, isMixed: chatsText !== undefined }));
      const { branch, commits, start } = work;
      const branchKind = work.open ? undefined : start ? 'new' : 'existing';
      const wanted = [
        ...takenFiles(work).map(({ path }) => join(subject.repository.root, path)),
        ...writesIn(subject.chats).keys(),
      ];
      const unsaved = vscode.workspace.textDocuments.filter(
        ({ isDirty, uri }) => isDirty && wanted.includes(realPathOf(uri)),
      );
      const moreFiles = work.files.length - files.length;
      const shown: Loaded['work'] = { branch, branchKind, files, moreFiles, commits, message: await redact(message) };
      return { pulls: checkout.pulls, git, proposal, work: shown, unsaved };
    },
    async commit(choices, message) {
      made = (await commitWork((await survey(choices)).subject, choices, await redact(message))) ?? made;
    },
    async showFile(path) {
      const file = last?.work.files.find((it) => it.path === path);
      if (!last || !file) return;
      const uri = uriOf(join(last.subject.repository.root, path));
      return vscode.commands.executeCommand(file.status === 'added' ? 'vscode.open' : 'git.openChange', uri);
    },
    remedies() {
      if (!last) return {};
      const [{ checkout, subject, git, work }, commit] = [last, made];
      return {
        ...(work.isCheckedOut && { merge_in: () => mergeIn(checkout, subject.env, 'head', work.branch) }),
        ...(commit && { uncommit: () => uncommit(git, commit).finally(() => (made = undefined)) }),
      };
    },
  };
}
