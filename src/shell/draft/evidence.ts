import * as z from 'zod';
import type { Entry, Evidence, Proved, Ran } from '../../agent/journal/entries';
import type { Journal } from '../../agent/journal/journal';
import { sha256 } from '../../base/digest';
import { type FileState, isExecutable } from '../../base/file-state';
import { parseJson } from '../../base/json';
import { stagedState } from '../../workspace/changes/overlay';
import type { Review } from '../../workspace/changes/review';
import type { StagingArea } from '../../workspace/changes/staging-area';
import { revertsFiles } from '../commands/git-calls';
import type { FileStates } from '../types';
import { stagedStates } from './staged-files';

const MAX_SHOWN = 5;

/** These look at files or move them about, and say nothing of whether the code works. */
const NO_CHECK =
  /^(cd|ls|cat|head|tail|grep|rg|find|fd|wc|echo|printf|pwd|which|type|file|stat|du|tree|sed|awk|sort|uniq|cut|tr|xargs|jq|git|env|export|true|yes|seq|sleep|date|mkdir|touch|rm|mv|cp|chmod|ln|curl|ps|kill)$|^$/;
const INSTALL =
  /^(npm|pnpm|yarn|bun|pip3?|uv|poetry|bundle|composer|cargo|go) (i|ci|install|add|remove|uninstall|sync|get|ls|view|info|show)\b|--version$/;
/** With one of these, or with git reverting files, the other steps may not meet the changes as they are staged. */
const ALTERS = /^(git apply|sed .*-i|mv|cp|patch)\b/;
const CHECK = /test|spec\b|check|lint|build|\btsc\b/;

const STOPS_EARLY = /\|\s*(head|grep\s+(-\w+\s+)*-\w*[qm])\b/;
const INNER_STEPS = /\b(ba|z)?sh\s+-\w*c\s+(?<quote>['"])((?!\k<quote>).)*(;|[^|]\|[^|])/;

function stepsOf(command: string): { calls: string[]; programs: string[] } {
  const steps = command.replace(/'[^']*'|"[^"]*"|\d?>&\d/g, '').split(/[;&|\n()]+/);
  const calls = steps.map((step) => step.trim().replace(/^(\w+=\S*\s*)+/, ''));
  return { calls, programs: calls.filter((call) => !NO_CHECK.test(call.split(/\s/)[0] ?? '') && !INSTALL.test(call)) };
}

/** Whether a command is worth showing as evidence, and safe to run again. A formatter or an install is neither. */
export function isCheck(command: string, hasChangedFiles: boolean): boolean {
  const { calls, programs } = stepsOf(command);
  const alters = calls.some((call) => ALTERS.test(call) || revertsFiles(call.split(/[\s<>]+/)));
  return !alters && programs.some((call) => !hasChangedFiles || CHECK.test(call));
}

/** A reader that stops early can end a test before it fails, and an inner shell keeps its steps to itself. */
export const mayHideFailure = (command: string): boolean =>
  INNER_STEPS.test(command) ||
  command.split(/;|&&|\|\||\n/).some((pipeline) => STOPS_EARLY.test(pipeline) && stepsOf(pipeline).programs.length > 0);

/** Whether what a command changed is the check's own result. Otherwise a later step may have changed what was tested. */
export function endsWithItsCheck(command: string): boolean {
  const { programs } = stepsOf(command);
  return !programs.slice(0, -1).some((call) => CHECK.test(call)) && !/[^\d>&]>/.test(command);
}

export function fingerprint(state: FileState | undefined): string {
  return state ? `${sha256(state.bytes)} ${String(state.isLink)} ${String(isExecutable(state))}` : '';
}

/** The fingerprints that `saveTested` stored under this key. */
export const testedFiles = (journal: Journal, key: string): Record<string, string> | undefined =>
  parseJson(journal.loadSnapshot(key) ?? '', z.record(z.string(), z.string()));

/** Stores what the staged files held when a command ran, and gives the key for its record. */
export function saveTested(journal: Journal, files: FileStates): string {
  const prints = [...files].map(([file, state]) => [file, fingerprint(state)]);
  return journal.saveSnapshot(JSON.stringify(Object.fromEntries(prints)));
}

/** The entries since the review was last empty. */
function sinceLastReview(entries: readonly Entry[]): readonly Entry[] {
  const staged = new Set<string>();
  let start = 0;
  for (const [index, entry] of entries.entries()) {
    if (entry.type === 'staged' && entry.change) staged.add(entry.file);
    else if (entry.type === 'staged') staged.delete(entry.file);
    else if (entry.type === 'reviewed' && staged.size === 0) start = index;
  }
  return entries.slice(start);
}

/** The latest run of each command, oldest first. */
function latestRuns(entries: readonly Entry[]): Ran[] {
  const runs = new Map<string, Ran>();
  for (const entry of entries) {
    if ((entry.type !== 'result' && entry.type !== 'note') || !entry.ran) continue;
    const key = `${entry.ran.folder}\0${entry.ran.command}`;
    runs.delete(key);
    runs.set(key, entry.ran);
  }
  return [...runs.values()].slice(-MAX_SHOWN);
}

/** The recent checks, and whether each ran on the files as they are staged now. */
export function evidenceFor(area: StagingArea, reviews?: Review[]): Promise<Evidence[]> {
  return markCurrent(latestRuns(sinceLastReview(area.journal.entries)), area, reviews);
}

/** The same for the latest proof. */
export async function proofFor(area: StagingArea, reviews?: Review[]): Promise<Proved | undefined> {
  const proofs = sinceLastReview(area.journal.entries).flatMap((entry) => (entry.type === 'note' && entry.proof) || []);
  return (await markCurrent(proofs.slice(-1), area, reviews))[0];
}

/** Accepting a change keeps a result current. */
async function markCurrent<T extends { files: string }>(
  results: T[],
  area: StagingArea,
  reviews: Review[] | undefined,
): Promise<(Omit<T, 'files'> & { isCurrent: boolean })[]> {
  const staged = results.length > 0 ? await stagedStates(area, reviews) : undefined;
  if (!staged?.size) return [];
  const prints = new Map<string, string | undefined>();

  async function matches(key: string, files: FileStates): Promise<boolean> {
    const tested = testedFiles(area.journal, key);
    for (const file of new Set([...files.keys(), ...Object.keys(tested ?? {})])) {
      if (!prints.has(file)) {
        const state = files.has(file) ? Promise.resolve(files.get(file)) : stagedState(area, file);
        prints.set(file, await state.then(fingerprint, () => 'unreadable'));
      }
      if (tested?.[file] !== prints.get(file)) return false;
    }
    return true;
  }

  const marked: (Omit<T, 'files'> & { isCurrent: boolean })[] = [];
  for (const { files, ...result } of results) marked.push({ ...result, isCurrent: await matches(files, staged) });
  return marked;
}
