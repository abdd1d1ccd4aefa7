import { advanceLive, type Live, WORKING } from '../../agent/live';
import { shorten } from '../../base/text';
import type { RunListener } from '../../runs/host';
import type { CheckRecord, Run, Work } from '../../runs/records';
import { checkTitle, OUTCOME_NAMES, spendText, STEP_NAMES, workTitle } from '../../runs/text';
import type { Host } from '../host';
import { lineCounts, retryText } from '../terminal/format';
import { plainLine } from '../terminal/text';

const MARKS = { passed: ['green', '✓'], failed: ['red', '✗'], not_run: ['yellow', '?'] } as const;

export interface Printer extends Required<RunListener> {
  /** In the order in which they were taken up. */
  works(): Work[];
}

/** A log on stderr. Each line starts with its issue, since several can be under way. */
export function createPrinter(host: Host): Printer {
  const { screen } = host;
  const { err } = screen;
  const works = new Map<string, Work>();
  const lives = new Map<string | undefined, Live>();
  let shown: Run | undefined;

  const labelOf = (work: Work | undefined): string =>
    work ? (work.kind === 'set_up' ? 'Set-up' : plainLine(work.issue.identifier)) : 'Base';
  const say = (work: Work | undefined, ...parts: string[]): void =>
    screen.say([err('cyan', labelOf(work)), ...parts.filter(Boolean)].join(' '));
  const mark = (outcome: CheckRecord['outcome']): string => err(MARKS[outcome][0], MARKS[outcome][1]);

  function sayChecks(work: Work | undefined, checks: CheckRecord[], before: CheckRecord[] = []): void {
    for (const check of checks.filter((it) => !before.includes(it))) {
      say(
        work,
        mark(check.outcome),
        plainLine(checkTitle(check)),
        check.outcome === 'passed' ? '' : plainLine(check.message),
      );
    }
  }

  return {
    works: () => [...works.values()],
    onRun(run) {
      const { pause } = run;
      if (run.step === 'check' && shown?.step !== 'check') screen.note('Checking what is there');
      sayChecks(undefined, run.checks, shown?.checks);
      for (const remark of run.remarks.slice(shown?.remarks.length)) screen.warn(remark);
      if (pause?.failure && pause !== shown?.pause) {
        const { failure, until } = pause;
        if (until) screen.warn(`Paused. ${retryText({ failure, at: until })}`);
        else screen.problem(`Paused. ${host.explainFailure(failure)}`);
      }
      shown = run;
    },
    onWork(work) {
      const before = works.get(work.id);
      works.set(work.id, work);
      if (!before) screen.say(err('bold', plainLine(`${work.base ? 'Resuming' : 'Starting'}: ${workTitle(work)}`)));
      sayChecks(work, work.checks, before?.checks ?? work.checks);
      if (work.step === before?.step) return;
      if (work.step === 'ended' && work.outcome)
        say(work, err('bold', OUTCOME_NAMES[work.outcome.status]), err('dim', spendText(work.spend)));
      else say(work, err('dim', STEP_NAMES[work.step]));
    },
    onEntry(workId, entry) {
      const work = works.get(workId);
      if (entry.type === 'note' && entry.label) say(work, err('yellow', shorten(plainLine(entry.label), 300)));
      if (entry.type !== 'result') return;
      const { line, isError } = entry;
      const what = shorten(plainLine(`${line.verb} ${line.subject ?? ''}`), 200);
      say(
        work,
        mark(isError ? 'failed' : 'passed'),
        what,
        lineCounts(line, err),
        err('dim', line.remark ? `(${plainLine(line.remark)})` : ''),
      );
    },
    onProgress(workId, progress) {
      if (progress.type === 'retrying') screen.warn(retryText(progress));
      const live = advanceLive(lives.get(workId) ?? WORKING, progress);
      lives.set(workId, live);
      const cost = shown ? ` · ${spendText(shown.spend)}` : '';
      screen.status(`${labelOf(works.get(workId ?? ''))}: ${live.activity}${cost}`, live.output);
    },
  };
}
