import { join } from 'node:path';
import type { Journal } from '../../agent/journal/journal';
import { Failure } from '../../base/failure';
import { commitOf, type Git, gitIn, records } from '../../base/git';
import { commitFiles, uncommittedFiles } from '../../git/commit-files';
import { messageStyleOf, subjectIn } from '../../git/message-style';
import { type Repository, USUAL_DEFAULTS } from '../../git/repository';
import type { Issue } from '../../linear/issue';
import { branchFor } from '../../linear/issues/issue-branch';
import { identifierInBranch } from '../../linear/issues/mentions';
import type { Env } from '../../shell/environment';
import { isAbout, type PullRequest, type Report } from '../records';
import { whyUnproven } from './body';
import { summaryOf } from './branch-proposal';
import { attribute, type ReadState, type UncommittedFile } from './chat-changes';
import { accountsIn, chatReport } from './chat-report';
import { inertTitle } from './inert-text';
import type { Proposal } from './open';

// From the work in the user's own checkout, committed or not, to a proposal.

const LISTED_COMMITS = 50;
const SUBJECT_LENGTH = 72;

export interface Subject {
  repository: Repository;
  env: Env;
  readState: ReadState;
  issue?: Issue;
  /** Linear's team keys, such as ENG, for finding an issue's identifier in a branch's name. */
  teamKeys: string[];
  /** For work that has no issue. */
  title?: string;
  /** The chats whose accepted changes belong to it. The first gives the summary and the checks. */
  chats: Journal[];
  /** Throughline's pull requests in this repository, newest first. */
  known: PullRequest[];
}

/** How much of a file's changes goes in. */
export type Take = 'all' | 'chats' | 'none';

export interface Choices {
  branch?: string;
  /** By path. A file that is not named gives the chat's changes, and no others. */
  takes?: Record<string, Take>;
}

export interface Work {
  branch: string;
  isCheckedOut: boolean;
  /** Where the branch is to start, if it does not exist yet. */
  start?: string;
  files: (UncommittedFile & { take: Take })[];
  /** The subjects of the commits that its pull request lacks, newest first, and the files that they change. */
  commits: string[];
  committed: string[];
  /** The branch's open pull request. */
  open?: PullRequest;
}

const gitOf = ({ repository, env }: Subject): Git => gitIn(repository.root, { env });

export const namesIssue = (branch: string, { branchName, identifier, team }: Issue): boolean =>
  branch === branchName || identifierInBranch(branch, [team.key]) === identifier;

/** Reads the checkout. It changes nothing and sends nothing. */
export async function surveyWork(subject: Subject, choices: Choices = {}): Promise<Work> {
  const { repository, env, issue, chats, known, readState } = subject;
  const git = gitOf(subject);
  const [current, local, usual, changed] = await Promise.all([
    repository.currentBranch(),
    repository.branches(),
    repository.defaultBranch(),
    uncommittedFiles(repository.root, env),
  ]);
  const isShared =
    !current || [usual, ...USUAL_DEFAULTS].includes(current) || /^(dev|staging)$|^release\b/.test(current);
  const named = current && identifierInBranch(current, subject.teamKeys);
  const isOthers = issue && named && named !== issue.identifier;
  const own = issue ? branchFor(issue, local) : slugOf(subject.title ?? '');
  const opened = known.find((it) => it.state === 'open' && isAbout(it, issue?.id, chats[0]?.header.id));
  const isHere = current && !isShared && !isOthers && (!issue || namesIssue(current, issue) || !local.includes(own));
  const branch = choices.branch ?? opened?.branch ?? (isHere ? current : own);
  // Another issue's commits do not belong on this one's branch.
  const start = local.includes(branch) ? undefined : ((isOthers ? usual : undefined) ?? 'HEAD');

  const last = known.find((it) => it.branch === branch);
  const sent = [last?.pushed.commit ?? [], last?.status?.commit ?? []].flat();
  const range = [
    '--ignore-missing',
    start ?? `refs/heads/${branch}`,
    '--not',
    ...sent,
    `--exclude=*/${branch}`,
    '--remotes',
  ];
  const log = async (...options: string[]): Promise<string[]> =>
    records(await git(['log', '-z', `-${LISTED_COMMITS}`, ...options, ...range, '--']));
  const [commits, committed, files] = await Promise.all([
    log('--format=%s'),
    log('--format=', '--name-only', '--no-renames', '--diff-merges=first-parent'),
    attribute({ git, top: repository.root, readState }, changed, chats),
  ]);
  return {
    ...{ branch, start, commits, committed },
    isCheckedOut: branch === current,
    files: files.map((file) => ({ ...file, take: takeOf(file, choices.takes?.[file.path]) })),
    open: last?.state === 'open' ? last : undefined,
  };
}

function slugOf(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['changes'];
  return words.slice(0, 6).join('-').slice(0, 60);
}

const takeOf = ({ isChats }: UncommittedFile, chosen: Take = 'chats'): Take =>
  chosen === 'chats' && !isChats ? 'none' : chosen;

export const takenFiles = ({ files }: Work): Work['files'] => files.filter(({ take }) => take !== 'none');

/** Whether "Open pull request" is worth offering. Changes that are not a chat's count only on the issue's new branch. */
export function hasSomethingToSend(work: Work, { issue, known }: Subject): boolean {
  const isIssues = issue !== undefined && (namesIssue(work.branch, issue) || work.open !== undefined);
  const isFirst = isIssues && work.isCheckedOut && !known.some(({ branch }) => branch === work.branch);
  const hasCommits = work.commits.length > 0 && !work.start && (isIssues || !issue);
  return takenFiles(work).length > 0 || hasCommits || (isFirst && work.files.length > 0);
}

async function reportOn(subject: Subject, work: Work): Promise<Report> {
  const { repository, readState, chats } = subject;
  const [taken, earlier] = [takenFiles(work), work.open?.pushed];
  const [chat, ...others] = chats;
  if (earlier && taken.length + work.commits.length === 0) return earlier.report;
  if (!chat) {
    const summary = earlier?.report.summary ?? (work.start ? '' : await summaryOf(gitOf(subject), work.branch));
    return { ...earlier?.report, summary, checks: [], unproven: earlier && whyUnproven(earlier.report) };
  }
  const files = [...taken.map(({ path }) => path), ...work.committed].map((path) => join(repository.root, path));
  const isOnDisk = work.isCheckedOut || work.start === 'HEAD';
  const isWhole = isOnDisk && work.files.every(({ isChats, take }) => !isChats || take !== 'none');
  return chatReport([chat, ...others], { files, isWhole, readState }, earlier);
}

/** The proposal for the work as it stands, and a message for its commit. */
export async function proposeWork(subject: Subject, work: Work): Promise<{ proposal: Proposal; message: string }> {
  const { issue, chats, repository } = subject;
  const { branch, open } = work;
  const git = gitOf(subject);
  const [style, report, current] = await Promise.all([
    messageStyleOf(git),
    reportOn(subject, work),
    repository.currentBranch(),
  ]);
  const [identifier, labels] = [issue?.identifier, issue?.labels.map(({ name }) => name)];
  const worded = (title: string): string =>
    inertTitle(subjectIn(style, { title, identifier, labels }), identifier ? [identifier] : []);
  const title = worded(issue?.title ?? subject.title ?? work.commits.at(-1) ?? branch);

  const [chat] = chats;
  const [sentence = ''] = (chat && accountsIn(chat).at(-1))?.replace(/[`*]/g, '').split(/(?<=[.:!])\s|\n/) ?? [];
  const isFit = open && sentence.length <= SUBJECT_LENGTH && sentence.split(' ').length > 2;
  const isRuns = open?.origin.kind === 'run';
  const origin = chat && !isRuns ? { kind: 'chat' as const, id: chat.header.id } : { kind: 'user' as const };
  // A branch that starts from one that the remote has, such as develop, goes back to it.
  const isPublished =
    current && work.start === 'HEAD' && USUAL_DEFAULTS.includes(current) && (await commitOf(git, '@{upstream}'));
  const base = isPublished ? current : undefined;
  const proposal = { branch, base, title, origin, report, issues: issue ? [issue] : (open?.issues ?? []) };
  return { proposal, message: isFit ? worded(sentence.replace(/[:!]$/, '')) : title };
}

/** Puts the chosen changes on the branch, as the user's own commit, which it gives. With none, it only makes the branch. */
export async function commitWork(subject: Subject, choices: Choices, message: string): Promise<string | undefined> {
  const { repository, env } = subject;
  let work = await surveyWork(subject, choices);
  const hasFiles = takenFiles(work).length > 0;
  if (hasFiles && !message.trim()) throw new Failure('refused', 'The commit needs a message.');
  if (!work.isCheckedOut && (hasFiles || work.start)) {
    await repository.switchTo(work.branch, { base: work.start === 'HEAD' ? undefined : work.start });
    work = await surveyWork(subject, { ...choices, branch: work.branch });
  }
  const taken = takenFiles(work);
  const parts = taken.flatMap(({ path, take, chatsText }): [string, string][] =>
    take === 'chats' && chatsText !== undefined ? [[path, chatsText]] : [],
  );
  return commitFiles(repository.root, env, { paths: taken.map(({ path }) => path), texts: new Map(parts), message });
}
