import { describeFailure, Failure } from '../../base/failure';
import { paragraphs } from '../../base/markdown';
import { sleep, untilAborted } from '../../base/waiting';
import { explainDenial } from '../../shell/commands/denials';
import type { Job } from '../../shell/commands/jobs';
import type { Browser, LaunchBrowser } from '../chrome';
import { StepFailure } from '../step-failure';
import { blockedOrigins } from '../tools/reports';
import { type Check, type CheckResult, type ClaimPort, describeStep, type PortClaim, type Step } from './check';

const START_POLL_MS = 100;

/** What a replay works with. There is no model among it, and nobody to ask. */
export interface Replay {
  launch: LaunchBrowser;
  claimPort: ClaimPort;
  /** Starts the check's command in the project that is being checked. */
  serve(env: { PORT: string }): Promise<Job>;
  /** What the user has allowed. A check reaches an origin only if it also lists it. */
  allowedOrigins: ReadonlySet<string>;
  /** How long the app may take to start, and a step to find what it needs. */
  patience?: { startMs: number; stepMs: number };
}

const PATIENCE = { startMs: 60_000, stepMs: 10_000 };

/** Each replay has its own server, port and browser profile, so several can run at once. It rejects only on abort. */
export async function replayCheck(check: Check, replay: Replay, signal: AbortSignal): Promise<CheckResult> {
  const { startMs, stepMs } = replay.patience ?? PATIENCE;
  const cleanUps: (() => Promise<void>)[] = [];
  try {
    const origins = new Set(check.origins.filter((origin) => replay.allowedOrigins.has(origin)));
    const claim = await replay.claimPort(check.port, signal);
    cleanUps.push(() => claim.release());
    const browser = await replay.launch({ origins, patienceMs: stepMs });
    cleanUps.push(() => browser.close());
    const PORT = String(claim.port);
    signal.throwIfAborted();
    const server = await replay.serve({ PORT });
    cleanUps.push(() => server.stop());

    const notServed = await untilServed(check, claim, server, startMs, signal);
    assertUndisturbed(server);
    const result = notServed ?? (await performSteps(check.steps, browser, `http://localhost:${PORT}`, signal));
    if (result.outcome === 'passed') return result;
    assertUndisturbed(server);
    const missed = blockedOrigins(result.events).filter((origin) => check.origins.includes(origin));
    if (missed.length === 0) return { ...result, serverOutput: await outputOf(server) };
    return { ...result, outcome: 'not_run', message: `It needs ${missed.join(' and ')}, which is not allowed here.` };
  } catch (error) {
    signal.throwIfAborted();
    return { outcome: 'not_run', message: describeFailure(error).message, events: [] };
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp().catch(() => undefined);
  }
}

/** An app that lacks its .env or a host fails as a broken one does, so the sandbox's part in it is named. */
async function outputOf(server: Job): Promise<string> {
  const output = await server.output();
  const denial = explainDenial(server, output, (file) => file.slice(file.lastIndexOf('/') + 1));
  return paragraphs(output.trimEnd(), denial?.explanation);
}

/** A server that the sandbox could not start, or that the user stopped, is not the app's fault. */
function assertUndisturbed(server: Job): void {
  const outcome = server.outcome();
  if (outcome?.type === 'failed') throw new Failure('unavailable', outcome.message);
  if (outcome?.type === 'stopped') throw new Failure('unavailable', 'Its server was stopped.');
}

async function untilServed(
  { serve }: Check,
  claim: PortClaim,
  server: Job,
  startMs: number,
  signal: AbortSignal,
): Promise<CheckResult | undefined> {
  const failed = (message: string): CheckResult => ({ outcome: 'failed', message, events: [] });
  const deadline = Date.now() + startMs;
  while (!(await claim.answers(signal))) {
    const outcome = server.outcome();
    if (outcome && outcome.type !== 'exited') return undefined;
    if (outcome) return failed(`${serve} ended with exit code ${outcome.code} before it served the app.`);
    if (Date.now() > deadline) {
      const other = server.ports()[0];
      const advice =
        other === undefined ? '' : ` It listens on ${other}: make it use $PORT, or put port: ${other} in the check.`;
      return failed(`${serve} did not answer on port ${claim.port} within ${startMs / 1000} s.${advice}`);
    }
    await sleep(START_POLL_MS, signal);
  }
  return undefined;
}

async function performSteps(steps: Step[], browser: Browser, app: string, signal: AbortSignal): Promise<CheckResult> {
  const ifPossible = <T>(look: Promise<T>): Promise<T | undefined> =>
    untilAborted(
      look.catch(() => undefined),
      signal,
    );
  const evidence = async (): Promise<Pick<CheckResult, 'events' | 'screenshot' | 'page'>> => ({
    page: (await ifPossible(browser.read()))?.outline,
    screenshot: await ifPossible(browser.screenshot()),
    events: browser.takeEvents(),
  });

  for (const [index, step] of steps.entries()) {
    try {
      await browser.perform('open' in step ? { open: new URL(step.open, app).href } : step, signal);
    } catch (error) {
      if (!(error instanceof StepFailure)) throw error;
      const message = `Step ${index + 1} (${describeStep(step)}) failed. ${error.message}`;
      return { outcome: 'failed', message, step: index + 1, ...(await evidence()) };
    }
  }
  return { outcome: 'passed', message: `All ${steps.length} steps passed.`, ...(await evidence()) };
}
