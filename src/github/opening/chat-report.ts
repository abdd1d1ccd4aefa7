import { lstat } from 'node:fs/promises';
import type { Entry } from '../../agent/journal/entries';
import type { Journal } from '../../agent/journal/journal';
import { transcriptOf } from '../../agent/journal/transcript';
import { addSpend, NO_SPEND } from '../../base/cost';
import { sameState, textIn } from '../../base/file-state';
import { unlessMissing } from '../../base/storage/files';
import { fingerprint, testedFiles } from '../../shell/draft/evidence';
import { loadChange } from '../../workspace/changes/change';
import { withLf } from '../../workspace/changes/lines';
import type { PullRequest, Report } from '../records';
import type { ReadState } from './chat-changes';

const NO_PROOF = 'No test was seen to fail without this change and pass with it.';
const STALE_PROOF = 'The files are not the ones that were proven.';
const EARLIER = 'Earlier checks';
const RESULTS = { passed: 'Passed', failed: 'Failed' };

/** What the agent said at the end of each turn whose changes were accepted, oldest first. */
export function accountsIn({ entries }: Journal): string[] {
  const { items } = transcriptOf(entries);
  return items.flatMap((item, index) => {
    const said = items[index - 1];
    const isKept = item.kind === 'end' && (item.undo === 'possible' || item.undo === 'partly');
    return isKept && said?.kind === 'text' ? [said.text.trim()] : [];
  });
}

interface Pushing {
  /** The real path of each file that the push changes. */
  files: string[];
  /** False if some of the chat's changes stay behind, so that what is on disk is not what is pushed. */
  isWhole: boolean;
  readState: ReadState;
}

/** Whether the check at this entry ran on the files that are pushed. `key` names what the staged ones held. */
async function ranOn(
  { files, isWhole, readState }: Pushing,
  journal: Journal,
  at: number,
  key: string,
): Promise<boolean> {
  const tested = testedFiles(journal, key);
  if (!tested || !isWhole) return false;

  async function wasThere(file: string): Promise<boolean> {
    if (tested?.[file] !== undefined) return tested[file] === fingerprint(await readState(file));
    const index = journal.entries.findLastIndex((it) => it.type === 'writing' && it.undo.file === file);
    const entry = journal.entries[index];
    if (entry?.type !== 'writing') return ((await unlessMissing(lstat(file)))?.mtimeMs ?? 0) < journal.header.createdAt;
    const [write, state] = [loadChange(journal, entry.undo), await readState(file)];
    if (!write || index > at) return false;
    if (write.whole) return sameState(state, write.whole.before);
    const text = state ? textIn(state)?.replace(/^\uFEFF/, '') : '';
    return write.movedTo !== undefined || (text !== undefined && withLf(text) === withLf(write.base.join('')));
  }

  for (const file of new Set([...files, ...Object.keys(tested)])) {
    if (!(await wasThere(file).catch(() => false))) return false;
  }
  return true;
}

/** The latest run of each command, where that ran on these files and had a clear result. */
async function commandChecks(journal: Journal, pushing: Pushing): Promise<Report['checks']> {
  const runs = journal.entries.flatMap((entry, at) =>
    (entry.type === 'result' || entry.type === 'note') && entry.ran ? [{ ...entry.ran, at }] : [],
  );
  const latest = new Map(runs.map((run) => [run.folder ? `${run.command} (in ${run.folder})` : run.command, run]));
  const checks: Report['checks'] = [];
  for (const [name, { outcome, files, at }] of latest) {
    if (outcome !== 'unclear' && (await ranOn(pushing, journal, at, files)))
      checks.push({ name, passed: outcome === 'passed', result: RESULTS[outcome] });
  }
  return checks;
}

const proofIn = (entry: Entry | undefined): Extract<Entry, { type: 'note' }>['proof'] =>
  entry?.type === 'note' ? entry.proof : undefined;

async function proofChecks(journal: Journal, pushing: Pushing): Promise<Pick<Report, 'checks' | 'unproven'>> {
  const at = journal.entries.findLastIndex(proofIn);
  const proof = proofIn(journal.entries[at]);
  if (!proof) return { checks: [], unproven: NO_PROOF };
  if (!(await ranOn(pushing, journal, at, proof.files))) return { checks: [], unproven: STALE_PROOF };
  const ran = proof.checks.filter(({ outcome }) => outcome !== 'not_run');
  const checks = ran.map(({ title, outcome, message }) => ({
    name: title,
    passed: outcome === 'passed',
    result: message,
  }));
  if (proof.status === 'proven') return { checks };
  if (proof.status === 'pointed_out') {
    return {
      checks: [...checks, ...proof.reasons.map((result) => ({ name: 'For the reviewer', passed: true, result }))],
    };
  }
  const faults = proof.checks.filter(({ outcome }) => outcome !== 'passed').map((it) => `${it.title}: ${it.message}`);
  return { checks, unproven: [...proof.reasons, ...faults].join(' ') || NO_PROOF };
}

/**
 * What the pull request says of a chat's work. `others` are the other chats, whose cost counts too. `earlier` is
 * the last push to the open pull request: a follow-up keeps its summary, and neither earns nor loses its proof.
 */
export async function chatReport(
  [journal, ...others]: [Journal, ...Journal[]],
  pushing: Pushing,
  earlier?: PullRequest['pushed'],
): Promise<Report> {
  const { usd: costUsd } = [journal, ...others].map((it) => transcriptOf(it.entries).spend).reduce(addSpend, NO_SPEND);
  const [commands, proof] = [await commandChecks(journal, pushing), await proofChecks(journal, pushing)];
  if (!earlier) {
    const summary = accountsIn(journal).join('\n\n');
    return { summary, costUsd, checks: [...proof.checks, ...commands], unproven: proof.unproven };
  }
  const { commit, report } = earlier;
  const checks = [...(proof.unproven === undefined ? proof.checks : []), ...commands];
  if (report.unproven !== undefined) return { ...report, costUsd, checks, unproven: NO_PROOF };
  const result = `Passed on ${commit.slice(0, 7)}, before the latest changes`;
  const hadPassed = report.checks.length > 0 && report.checks.every(({ passed }) => passed);
  const kept =
    report.checks.find(({ name }) => name === EARLIER) ?? (hadPassed ? { name: EARLIER, passed: true, result } : []);
  return { ...report, costUsd, checks: [kept, ...checks].flat() };
}
