import { join } from 'node:path';
import type { Service } from '../src/base/failure';
import { type Args, type Options, parseCall } from '../src/cli/arguments';
import { printChecks } from '../src/cli/doctor';
import { type Host, openHost } from '../src/cli/host';
import { createScreen } from '../src/cli/terminal/screen';
import { isRepositoryName } from '../src/github/forge';
import { anthropicChecks, type Checks, linearChecks } from './live-checks';
import { type CleanUps, gitHubWrites, linearWrites } from './live-writes';

const options = {
  team: { type: 'text', placeholder: 'KEY', help: 'A scratch team in Linear' },
  repository: { type: 'text', placeholder: 'OWNER/NAME', help: 'A scratch repository on GitHub' },
} satisfies Options;
const commands = { doctor: { summary: '', usage: [], description: '', maxOperands: 0, options } };

const screen = createScreen();
const stopping = new AbortController();
const counts = { passed: 0, failed: 0, skipped: 0 };
// The check that is under way ends first, so that nothing lands after its clean-up.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stopping.abort());

async function attempt(host: Host, title: string, check: () => Promise<unknown>): Promise<boolean> {
  try {
    const remark = await check();
    screen.result(`  ✔ ${title}${typeof remark === 'string' ? ` (${remark})` : ''}`);
    return true;
  } catch (error) {
    screen.result(`  ✘ ${title}: ${host.explain(error)}`);
    counts.failed++;
    return false;
  }
}

async function runAll(host: Host, heading: string, checks: Checks): Promise<void> {
  screen.result(`\n${heading}`);
  for (const [title, check] of Object.entries(checks)) {
    if (stopping.signal.aborted) counts.skipped++;
    else if (await attempt(host, title, check)) counts.passed++;
  }
}

async function runChecks(host: Host, { team, repository }: Args<typeof options>, cleanUps: CleanUps): Promise<void> {
  const lines = await printChecks(host);
  counts.failed += lines.filter(({ finding }) => finding?.status === 'failed').length;
  const works = (service: Service) => lines.some(({ id, finding }) => id === service && finding?.status === 'passed');

  for (const [service, name, checksFor] of [
    ['anthropic', 'Anthropic', anthropicChecks],
    ['linear', 'Linear', linearChecks],
  ] as const) {
    if (works(service)) await runAll(host, name, checksFor(host.keys.endpoint(service)));
    else counts.skipped += Object.keys(checksFor({ key: '', url: '' })).length;
  }
  if (team) await runAll(host, `Writes to the team ${team}`, linearWrites(host, team, cleanUps));
  if (repository) await runAll(host, `Writes to ${repository}`, gitHubWrites(host, repository, cleanUps));
}

async function main(): Promise<boolean> {
  const call = parseCall(['doctor', ...process.argv.slice(2)], commands);
  if (call.kind !== 'run') throw new Error('Usage: npm run test:live -- [--team KEY] [--repository OWNER/NAME]');
  const args = call.args as Args<typeof options>;
  if (args.repository && !isRepositoryName(args.repository)) throw new Error('--repository takes OWNER/NAME.');
  const host = { ...(await openHost(call, screen, stopping)), dist: join(__dirname, '../dist') };
  const cleanUps: CleanUps = [];
  try {
    await runChecks(host, args, cleanUps);
  } finally {
    if (cleanUps.length > 0) screen.result('\nCleaning up');
    for (const [title, cleanUp] of cleanUps.reverse()) await attempt(host, title, cleanUp);
    await host.close();
  }
  screen.result(`\n${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped`);
  return counts.failed === 0 && counts.passed > 0 && !stopping.signal.aborted;
}

// A time limit does not keep Node running.
setInterval(() => undefined, 60_000);

void main()
  .catch((error: Error) => screen.problem(error.message))
  .then(async (isGood) => process.exit((await screen.close()) && isGood ? 0 : 1));
