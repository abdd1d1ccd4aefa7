import * as vscode from 'vscode';
import type { Entry } from '../../agent/journal/entries';
import { groupByFolder } from '../../base/folders';
import type { ChangedFile, ChatState } from '../../protocol/chat';
import { evidenceFor, proofFor } from '../../shell/draft/evidence';
import { neededInstalls } from '../../shell/draft/installs';
import { countLines } from '../../workspace/changes/hunks';
import { changesCodeThatRuns, currentHunks, deletesMost, partsOf, type Review } from '../../workspace/changes/review';
import type { StagingArea } from '../../workspace/changes/staging-area';
import type { CurrentChat } from '../chat/current-chat';

const SETTLE_MS = 100;
const MAX_ROWS = 50;

type ReviewState = Pick<ChatState, 'changes' | 'evidence' | 'proof' | 'installs'> & { reviews: Review[] };

export const NOTHING_STAGED: ReviewState = { reviews: [], changes: [], evidence: [], proof: undefined, installs: [] };

export async function reviewState(area: StagingArea): Promise<ReviewState> {
  const reviews = await area.reviews();
  const installs = (await neededInstalls(area)).map(({ command, folder, access }) => ({
    command,
    folder: folder.name,
    isSandboxed: access !== 'unsandboxed',
  }));
  const changes = Array.from(groupByFolder(reviews.map(summarise), MAX_ROWS), ([name, files]) => ({ name, files }));
  const [evidence, proof] = [await evidenceFor(area, reviews), await proofFor(area, reviews)];
  return { reviews, changes, evidence, proof, installs };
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

/** Calls `listener` soon after the agent stages something, or the user or git may have changed a staged file. */
export function watchStagedFiles(current: CurrentChat, listener: () => void): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  function schedule(): void {
    timer ??= setTimeout(() => {
      timer = undefined;
      listener();
    }, SETTLE_MS);
  }
  function onFileChange({ scheme }: vscode.Uri): void {
    if (scheme === 'file' && current.chat?.area.changes().length) schedule();
  }

  const watcher = vscode.workspace.createFileSystemWatcher('**');
  return vscode.Disposable.from(
    watcher,
    watcher.onDidChange(onFileChange),
    watcher.onDidCreate(onFileChange),
    watcher.onDidDelete(onFileChange),
    vscode.workspace.onDidChangeTextDocument(({ document }) => onFileChange(document.uri)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => onFileChange(uri)),
    vscode.workspace.onDidGrantWorkspaceTrust(schedule),
    current.onDidChange((change) => {
      if (change.type === 'switched' || (change.type === 'entry' && bearsOnReview(change.entry))) schedule();
    }),
    { dispose: () => clearTimeout(timer) },
  );
}
