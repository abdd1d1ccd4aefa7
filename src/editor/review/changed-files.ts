import * as vscode from 'vscode';
import type { Entry } from '../../agent/journal/entries';
import { groupByFolder } from '../../base/folders';
import type { ChangedFile, ChatState } from '../../protocol/chat';
import { evidenceFor, proofFor } from '../../shell/draft/evidence';
import { neededInstalls } from '../../shell/draft/installs';
import { countLines } from '../../workspace/changes/hunks';
import { changesCodeThatRuns, currentHunks, deletesMost, partsOf, type Review } from '../../workspace/changes/review';
import type { StagingArea } from '../../workspace/changes/staging-area';
import type { ChatChange, OpenChat } from '../chat/open-chat';

const SETTLE_MS = 100;
const MAX_ROWS = 50;

interface ReviewState {
  reviews: Review[];
  state: Pick<ChatState, 'changes' | 'evidence' | 'proof' | 'installs'>;
}

interface WatchedChats {
  all(): OpenChat[];
  readonly onDidChange: vscode.Event<ChatChange & { open: OpenChat }>;
}

export const NOTHING_STAGED: ReviewState = {
  reviews: [],
  state: { changes: [], evidence: [], proof: undefined, installs: [] },
};

export async function reviewState(area: StagingArea): Promise<ReviewState> {
  const reviews = await area.reviews();
  const installs = (await neededInstalls(area)).map(({ command, folder, access }) => ({
    command,
    folder: folder.name,
    isSandboxed: access !== 'unsandboxed',
  }));
  const changes = Array.from(groupByFolder(reviews.map(summarise), MAX_ROWS), ([name, files]) => ({ name, files }));
  const [evidence, proof] = [await evidenceFor(area, reviews), await proofFor(area, reviews)];
  return { reviews, state: { changes, evidence, proof, installs } };
}

function bearsOnReview(entry: Entry): boolean {
  if (entry.type === 'note') return Boolean(entry.ran ?? entry.proof ?? entry.settlesInstall);
  return entry.type === 'result' ? entry.ran !== undefined : entry.type === 'staged' || entry.type === 'writing';
}

function summarise(review: Review): ChangedFile {
  const { change, name, move, lines } = review;
  return {
    id: change.file,
    name,
    kind: move ? 'move' : change.kind,
    movedTo: move?.name,
    ...countLines(change.whole ? [] : currentHunks(review)),
    massDeletionOf: deletesMost(review) ? lines.length : undefined,
    outOfDate: partsOf(review, true).length,
    runsCode: changesCodeThatRuns(review),
  };
}

/** Calls `listener` soon after a chat's agent stages something, or the user or git may have changed a staged file. */
export function watchStagedFiles(chats: WatchedChats, listener: (open: OpenChat) => void): vscode.Disposable {
  const due = new Set<OpenChat>();
  let timer: NodeJS.Timeout | undefined;
  function schedule(open: OpenChat): void {
    due.add(open);
    timer ??= setTimeout(() => {
      timer = undefined;
      for (const each of due) listener(each);
      due.clear();
    }, SETTLE_MS);
  }
  function onFileChange({ scheme }: vscode.Uri): void {
    if (scheme !== 'file') return;
    for (const open of chats.all()) if (open.chat?.area.changes().length) schedule(open);
  }

  const watcher = vscode.workspace.createFileSystemWatcher('**');
  return vscode.Disposable.from(
    watcher,
    watcher.onDidChange(onFileChange),
    watcher.onDidCreate(onFileChange),
    watcher.onDidDelete(onFileChange),
    vscode.workspace.onDidChangeTextDocument(({ document }) => onFileChange(document.uri)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => onFileChange(uri)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => chats.all().forEach(schedule)),
    chats.onDidChange((change) => {
      if (change.type === 'shown') listener(change.open);
      else if (change.type === 'entry' ? bearsOnReview(change.entry) : change.type === 'loaded') schedule(change.open);
    }),
    { dispose: () => clearTimeout(timer) },
  );
}
