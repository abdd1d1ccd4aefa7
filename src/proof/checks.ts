import { posix } from 'node:path';
import { CHECKS_FOLDER, type SavedCheck } from '../browser/checks/check';
import { isCheckFile } from '../browser/checks/check-files';
import { explainResult, prepareSuite } from '../browser/checks/suite';
import { blockedOrigins } from '../browser/tools/reports';
import type { Checker, Ran } from './checker';
import type { CleanCheckout } from './checkout';
import { inReadyCheckout, installInto } from './installs';
import type { CheckRecord } from './records';
import { runTests } from './run-command';

/** Something that can be run on any commit: a command, or the browser check that is saved at a path. */
export type Check =
  | {
      command: string;
      /** Asked while it runs. Undefined stands for the usual limit. */
      limitMs?: () => number | undefined;
      /** Commands that come before it in any checkout, since it may need what they build. */
      after?: string[];
    }
  | { browserCheck: string };

const pathOf = ({ file }: SavedCheck): string => `${CHECKS_FOLDER}/${file.split(/[\\/]/).at(-1) ?? ''}`;

export const browserChecksIn = (files: string[]): string[] =>
  files.filter((path) => posix.dirname(path) === CHECKS_FOLDER && isCheckFile(posix.basename(path)));

export function recordOf(kind: CheckRecord['kind'], ran: Ran, changes: Partial<CheckRecord> = {}): CheckRecord {
  const { name, outcome, message, output, screenshot, log } = ran;
  return { kind, name, outcome, message, output, screenshot, log, ...changes };
}

/** The checker, saying of each activity that it is on the base. */
export const withoutTheChange = (checker: Checker): Checker => ({
  ...checker,
  show: (activity, output) => checker.show(`${activity}, without the change`, output),
});

/** Says what a result holds for: the check, the commit's files and how they are set up. */
export async function subjectOf(checker: Checker, commit: string, check: Check): Promise<string> {
  const what = 'command' in check ? { ...check, limitMs: undefined } : check;
  return JSON.stringify([(await checker.filesAt(commit)).id, what, checker.givenSetUp, checker.machine.id]);
}

/**
 * Gives `use` a way to run checks on the commit, one after another in one clean checkout. That is made only when the
 * first is run, since most results are known already. A check that names another commit moves the checkout there.
 */
export async function withChecksOn<T>(
  checker: Checker,
  commit: string,
  use: (run: (check: Check, on?: string) => Promise<Ran>) => Promise<T>,
): Promise<T> {
  let opening: Promise<CleanCheckout> | undefined;
  let closed: Promise<unknown> | undefined;
  let close = (): void => undefined;
  const open = (): Promise<CleanCheckout> =>
    new Promise((resolve, reject) => {
      const hold = (checkout: CleanCheckout): Promise<void> =>
        new Promise((release) => {
          close = release;
          resolve(checkout);
        });
      closed = inReadyCheckout(checker, commit, hold).catch(reject);
    });
  const done = new Set<string>();
  async function run(check: Check, on?: string): Promise<Ran> {
    if ('command' in check) {
      for (const command of check.after ?? []) if (!done.has(command)) await run({ command });
      done.add(check.command);
    }
    const checkout = await (opening ??= open());
    if (on !== undefined && on !== checkout.commit) {
      checkout.commit = on;
      await checkout.worktree.moveTo(on);
      await installInto(checker, checkout, on);
    }
    return runIn(checker, checkout, check);
  }
  try {
    return await use(run);
  } finally {
    close();
    await closed;
  }
}

/** Runs the check in a clean checkout of its own. */
export const runOn = (checker: Checker, commit: string, check: Check): Promise<Ran> =>
  withChecksOn(checker, commit, (run) => run(check));

async function runIn(checker: Checker, checkout: CleanCheckout, check: Check): Promise<Ran> {
  if ('command' in check) return runTests(checker, checkout, check.command, check.limitMs);
  const saved = (await checkout.savedChecks()).find((it) => pathOf(it) === check.browserCheck);
  if (!saved) return { name: check.browserCheck, outcome: 'not_run', message: 'It could not be read.' };
  const ran = await replay(checker, checkout, saved);
  return ran.outcome === 'failed' ? { ...ran, results: { passed: [], failed: [ran.name], isComplete: true } } : ran;
}

/** A file that does not parse is the author's fault, so it fails. With no browser, a check is not run. */
async function replay(checker: Checker, checkout: CleanCheckout, saved: SavedCheck): Promise<Ran> {
  const { name } = saved;
  const { redact } = checkout.secrets;
  if ('problem' in saved) return { name, outcome: 'failed', message: redact(saved.problem) };
  checker.show(`Replaying ${name}`);
  // Nobody is here to allow another origin, so the check has to do without.
  const local = { ...saved, check: { ...saved.check, origins: [] } };
  const suite = await prepareSuite([local], checkout);
  const result = await suite.replay(local, suite.approval && checkout.consentTo(suite.approval), checker.signal);
  const missed =
    result.outcome === 'failed' && blockedOrigins(result.events).find((origin) => saved.check.origins.includes(origin));
  return {
    name,
    outcome: missed ? 'not_run' : result.outcome,
    message: missed ? `It needs ${missed}, which a run may not reach.` : redact(result.message),
    output: result.outcome === 'failed' ? explainResult({ ...result, message: '' }, redact) : undefined,
    screenshot: result.screenshot && (await checker.host.evidence.saveScreenshot(result.screenshot)),
  };
}
