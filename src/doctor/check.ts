import type { Spend } from '../base/cost';
import { describeFailure, type FailureInfo } from '../base/failure';
import { timeLimit, untilAborted } from '../base/waiting';

const USUAL_SECONDS = 60;

/** Only `failed` needs mending. A check is `skipped` when another's result leaves nothing to try. */
export type Status = 'passed' | 'not_set_up' | 'skipped' | 'failed';

/** What the user would set, where the failure does not say. */
export type Subject = 'settings' | 'model' | 'github' | 'browser' | 'mcp' | 'commands';

export interface Finding {
  status: Status;
  message: string;
  failure?: FailureInfo;
  subject?: Subject;
  /** The address that answered. */
  reached?: string;
  spend?: Spend;
}

export interface Trial {
  signal: AbortSignal;
  /** Waits for another check. */
  findingOf: (id: string) => Promise<Finding>;
}

/** One thing that the product depends on. What `run` throws is its finding. */
export interface Check {
  id: string;
  title: string;
  subject?: Subject;
  seconds?: number;
  run(trial: Trial): Promise<Finding> | Finding;
}

/** A check as it is shown. With no finding, it is still under way. */
export interface Line {
  id: string;
  title: string;
  finding?: Finding;
}

export const passed = (message: string, more: Partial<Finding> = {}): Finding => ({
  status: 'passed',
  message,
  ...more,
});
export const notSetUp = (message: string): Finding => ({ status: 'not_set_up', message });
export const skipped = (message: string): Finding => ({ status: 'skipped', message });
export const failed = (message: string): Finding => ({ status: 'failed', message });

export const failedWith = (failure: FailureInfo): Finding => ({ ...failed(failure.message), failure });

/** A fault in one of these stops other checks too. It is told once, on the first line that has it. */
const CAUSES = ['settings', 'certificates', 'proxy'];

/** Runs the checks side by side, and tells of each finding as it comes. */
export async function runChecks(
  checks: Check[],
  signal: AbortSignal,
  onFinding: (id: string, finding: Finding) => Promise<void>,
): Promise<void> {
  const findings = new Map<string, Promise<Finding>>();

  function findingOf(id: string): Promise<Finding> {
    const check = checks.find((it) => it.id === id);
    const finding = findings.get(id) ?? (check ? attempt(check) : Promise.resolve(skipped('')));
    findings.set(id, finding);
    return finding;
  }

  async function attempt(check: Check): Promise<Finding> {
    const { subject, seconds = USUAL_SECONDS } = check;
    const limited = AbortSignal.any([signal, timeLimit(seconds * 1000)]);
    try {
      const running = Promise.resolve().then(() => check.run({ signal: limited, findingOf }));
      return { subject, ...(await untilAborted(running, limited)) };
    } catch (error) {
      if (!limited.aborted) return { subject, ...failedWith(describeFailure(error)) };
      return failed(`There was no answer in ${seconds} seconds. Check your network and this machine’s load.`);
    }
  }

  async function toldOnce(id: string): Promise<Finding> {
    const finding = await findingOf(id);
    if (!finding.failure || finding.status !== 'failed') return finding;
    for (const cause of CAUSES) {
      if (cause === id) break;
      const { status, message } = await findingOf(cause);
      const title = checks.find((it) => it.id === cause)?.title ?? '';
      if (status === 'failed' && message.includes(finding.message)) return skipped(`See ${title}.`);
    }
    return finding;
  }

  await Promise.all(
    checks.map(async ({ id }) => {
      const finding = await toldOnce(id);
      if (!signal.aborted) await onFinding(id, finding);
    }),
  );
  signal.throwIfAborted();
}
