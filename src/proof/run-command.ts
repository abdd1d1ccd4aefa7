import { tmpdir } from 'node:os';
import { plural } from '../base/text';
import { sleep } from '../base/waiting';
import { explainDenial } from '../shell/commands/denials';
import type { Job } from '../shell/commands/jobs';
import { plain } from '../shell/commands/output';
import type { Checker, Ran } from './checker';
import type { Checkout, CleanCheckout } from './checkout';
import { assertDownloaded, assertRoom, machineFault } from './faults';
import { type Reporting, reportingFor } from './results/reporting';

const MINUTE = 60_000;
const LIMITS = { totalMs: 30 * MINUTE, silentMs: 10 * MINUTE };
/** An init.sh often ends by starting the app. It is over once something listens and it has been quiet this long. */
const SERVING_MS = 3_000;
const LIVE = { bytes: 4_000, everyMs: 250 };
const MAX_LOG_CHARACTERS = 50_000_000;
const EXCERPTS = { tests: 3, characters: 3_000 };

interface RunOptions {
  /** It may end by starting the app. */
  mayServe?: boolean;
  limitMs?: () => number | undefined;
  reporting?: Reporting;
}

/** Runs a command to its end. If it fails for a fault of the machine, the network or the sandbox, that is thrown. */
export async function runCommand(
  checker: Checker,
  checkout: Checkout,
  command: string,
  options: RunOptions = {},
): Promise<Ran> {
  const { secrets, workspace, runner } = checkout;
  const { reporting, mayServe = false } = options;
  const name = secrets.redact(command);
  const request = {
    command: reporting?.command ?? command,
    folder: await workspace.resolve('.'),
    background: mayServe,
  };
  const prepared = await runner.prepare(request, secrets);
  const consent = prepared.approval && checkout.consentTo(prepared.approval);
  if (prepared.approval && !consent)
    throw machineFault('unavailable', `The sandbox is gone. ${prepared.approval.caution ?? ''}`);

  let printed = '';
  const onOutput = (text: string): void => void (printed += printed.length < MAX_LOG_CHARACTERS ? text : '');
  // CI makes test runners end instead of watching.
  const job = await prepared.start({ consent, env: { CI: 'true' }, onOutput });
  const cutShort = await watch(checker, job, name, options).finally(() => job.stop());
  const outcome = job.outcome();
  if (outcome?.type === 'failed') throw machineFault('unavailable', outcome.message);

  const output = await job.output();
  // The last line of a log that was cut may end in half a secret.
  const isWhole = outcome?.type === 'exited' && printed.length < MAX_LOG_CHARACTERS;
  const whole = secrets.redact(plain(isWhole ? printed : printed.slice(0, printed.lastIndexOf('\n') + 1)));
  const log = whole.trim() ? await checker.host.evidence.saveLog(whole) : undefined;
  const exitCode = !cutShort && outcome?.type === 'exited' ? outcome.code : undefined;
  const message = cutShort?.message ?? `Exit code ${String(exitCode)}.`;
  if (exitCode === 0 || cutShort?.isServing) return { name, outcome: 'passed', message, log, exitCode };

  await assertRoom([checkout.worktree.top, tmpdir()], whole);
  const deniedOf = (kind: string): string[] => job.denied().flatMap((it) => (it.kind === kind ? it.name : []));
  const read = reporting?.read(whole);
  const results = read && {
    ...read,
    passed: read.passed.map(secrets.redact),
    failed: read.failed.map(secrets.redact),
    isComplete: read.isComplete && !cutShort,
  };
  if (!results?.isComplete && deniedOf('host').length === 0) assertDownloaded(name, whole);
  const denial = job.denied().length > 0 && explainDenial(job, output, (file) => workspace.nameOf(file));
  const evidence = [output, ...excerpts(whole, output, results?.failed ?? []), denial && denial.explanation];
  return {
    ...{ name, outcome: 'failed', message, log, exitCode, results },
    output: evidence.filter(Boolean).join('\n'),
    closedPorts: deniedOf('port'),
    blockedHosts: deniedOf('host'),
  };
}

/** Runs a command that runs tests. If it fails, the result has each test's, where its runner makes a report. */
export async function runTests(
  checker: Checker,
  checkout: CleanCheckout,
  command: string,
  limitMs: RunOptions['limitMs'],
): Promise<Ran> {
  const { folder } = checkout.worktree;
  const places = { folder, seenAt: checker.isInPlace ? checker.host.path : folder };
  const [tree, reports] = await Promise.all([checker.filesAt(checkout.commit), checkout.newReportFolder()]);
  const reporting = checkout.runner.language === 'bash' && (await reportingFor(command, tree, { ...places, reports }));
  return runCommand(checker, checkout, command, { limitMs, reporting: reporting || undefined });
}

/** Shows the output as it comes. Gives the reason, if the command is not to be waited for any longer. */
async function watch(
  checker: Checker,
  job: Job,
  name: string,
  options: RunOptions,
): Promise<{ message: string; isServing?: boolean } | undefined> {
  const minutes = (ms: number): string => plural(Math.floor(ms / MINUTE), 'minute');
  const start = Date.now();
  let latest = { activity: '', output: '', at: start, closedAt: start };
  while (!job.outcome()) {
    const [now, output] = [Date.now(), job.peek(LIVE.bytes)];
    const at = output === latest.output ? latest.at : now;
    const closedAt = job.ports().length === 0 ? now : latest.closedAt;
    const activity = `Running ${name}${now - at >= MINUTE ? `, which has printed nothing for ${minutes(now - at)}` : ''}`;
    if (activity !== latest.activity || output !== latest.output) checker.show(activity, output);
    latest = { activity, output, at, closedAt };
    if (now - Math.max(at, closedAt) > SERVING_MS) return { message: 'It started the app.', isServing: true };
    if (now - at > LIMITS.silentMs) return { message: `It printed nothing for ${minutes(now - at)}, and was stopped.` };
    const limitMs = options.limitMs?.() ?? LIMITS.totalMs;
    if (now - start > limitMs) return { message: `It did not end within ${minutes(limitMs)}.` };
    await Promise.race([job.ended, sleep(LIVE.everyMs, checker.signal)]);
  }
  return undefined;
}

/** What the log says last of each failing test, where that fell in the part that `shown` leaves out. */
function excerpts(log: string, shown: string, failed: string[]): string[] {
  return failed.slice(0, EXCERPTS.tests).flatMap((test) => {
    const at = log.lastIndexOf(test.split(/ [>›] |::/).at(-1) ?? test);
    const start = log.lastIndexOf('\n', at) + 1;
    const excerpt = log.slice(start, start + EXCERPTS.characters).toWellFormed();
    return at < 0 || shown.includes(excerpt.slice(0, 500)) ? [] : `\nOf ${test}, the log says:\n${excerpt}`;
  });
}
