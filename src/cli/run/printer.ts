import { advanceLive, type Live, WORKING } from '../../agent/live';
import { shorten } from '../../base/text';
import { type EvidenceStore, shownCheck } from '../../proof/evidence-store';
import type { CheckRecord } from '../../proof/records';
import type { RunListener } from '../../runs/host';
import type { Attempt, Run } from '../../runs/records';
import { attemptTitle, baseText, OUTCOME_NAMES, spendText, STEP_NAMES } from '../../runs/text';
import type { Host } from '../host';
import { checkLine, lineCounts, outcomeMark, planText, retryText } from '../terminal/format';
import { plainLine } from '../terminal/text';

/** In a log, a command that goes on this long gets its latest line shown, and again as often. */
const LOG_EVERY_MS = 15_000;

interface Printer extends Required<RunListener> {
  /** In the order in which they were taken up. */
  attempts(): Attempt[];
}

/** A log on stderr. Each line starts with its issue, since several can be under way. */
export function createPrinter(host: Host, evidence: EvidenceStore): Printer {
  const { screen } = host;
  const { err } = screen;
  const attempts = new Map<string, Attempt>();
  const lives = new Map<string | undefined, Live>();
  const logged = new Map<string | undefined, number>();
  let shown: Run | undefined;

  const labelOf = (attempt: Attempt | undefined): string =>
    attempt ? (attempt.kind === 'set_up' ? 'Set-up' : plainLine(attempt.issue.identifier)) : 'Base';
  const say = (attempt: Attempt | undefined, ...parts: string[]): void =>
    screen.say([err('cyan', labelOf(attempt)), ...parts.filter(Boolean)].join(' '));

  function sayChecks(attempt: Attempt | undefined, checks: CheckRecord[], before: CheckRecord[] = []): void {
    for (const check of checks.filter((it) => !before.includes(it)))
      say(attempt, checkLine(shownCheck(check, evidence), err));
  }

  function logProgress(workId: string | undefined, { activity, output }: Live): void {
    const last = logged.get(workId);
    if (last !== undefined && Date.now() - last < LOG_EVERY_MS) return;
    logged.set(workId, Date.now());
    const line = shorten(plainLine(output.trimEnd().split('\n').at(-1) ?? ''), 200);
    if (last !== undefined) say(attempts.get(workId ?? ''), plainLine(activity), line && `· ${line}`);
  }

  return {
    attempts: () => [...attempts.values()],
    onRun(run) {
      const { pause } = run;
      if (run.base && !shown?.base) screen.note(`Starting from ${plainLine(baseText(run.base))}. --base changes that.`);
      if (run.checkCommands && !shown?.checkCommands) {
        const commands = `Set-up: ${run.setUpCommand ?? 'none'}. Checks: ${run.checkCommands.join('; ')}.`;
        screen.note(`${plainLine(host.secrets.redact(commands))} --setup and --check change them for this folder.`);
      }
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
    onAttempt(attempt) {
      const before = attempts.get(attempt.id);
      attempts.set(attempt.id, attempt);
      if (!before)
        screen.say(err('bold', plainLine(`${attempt.base ? 'Resuming' : 'Starting'}: ${attemptTitle(attempt)}`)));
      sayChecks(attempt, attempt.checks, before?.checks ?? attempt.checks);
      if (attempt.step === before?.step) return;
      if (attempt.step === 'ended' && attempt.outcome)
        say(attempt, err('bold', OUTCOME_NAMES[attempt.outcome.status]), err('dim', spendText(attempt.spend)));
      else say(attempt, err('dim', STEP_NAMES[attempt.step]));
    },
    onEntry(workId, entry) {
      const attempt = attempts.get(workId);
      if (entry.type === 'note' && entry.label) say(attempt, err('yellow', shorten(plainLine(entry.label), 300)));
      if (entry.type === 'result' && entry.plan) say(attempt, planText(entry.plan, err));
      if (entry.type !== 'result' || entry.plan) return;
      const { line, isError } = entry;
      const what = shorten(plainLine(`${line.verb} ${line.subject ?? ''}`), 200);
      say(
        attempt,
        outcomeMark(isError ? 'failed' : 'passed', err),
        what,
        lineCounts(line, err),
        err('dim', line.remark ? `(${plainLine(line.remark)})` : ''),
      );
    },
    onProgress(workId, progress) {
      if (progress.type === 'retrying') screen.warn(retryText(progress));
      const live = advanceLive(lives.get(workId) ?? WORKING, progress);
      lives.set(workId, live);
      if (progress.type === 'working' && !process.stderr.isTTY) logProgress(workId, live);
      const cost = shown ? ` · ${spendText(shown.spend)}` : '';
      screen.status(`${labelOf(attempts.get(workId ?? ''))}: ${live.activity}${cost}`, live.output);
    },
  };
}
