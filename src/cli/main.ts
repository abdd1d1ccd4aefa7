import { version } from '../../package.json';
import { type CommonArgs, type Outcome, parseCall, UsageError } from './arguments';
import { type CommandName, commands } from './commands';
import { helpFor } from './help';
import type { Host } from './host';
import { createScreen } from './terminal/screen';

const EXIT = { done: 0, unfinished: 1, wrongCall: 2 };
const GRACE_MS = 5_000;

const LOADERS: Record<CommandName, () => Promise<(args: CommonArgs, host: Host) => Promise<Outcome>>> = {
  issues: async () => (await import('./issues')).listIssues,
  resources: async () => (await import('./resources/command')).resources,
  chat: async () => (await import('./chat/command')).chat,
  plan: async () => (await import('./plan/command')).plan,
  run: async () => (await import('./run/command')).run,
  pr: async () => (await import('./pr')).pr,
  follow: async () => (await import('./run/follow')).follow,
  mcp: async () => (await import('./mcp')).mcp,
  serve: async () => (await import('./serve/command')).serve,
  doctor: async () => (await import('./doctor')).doctor,
};

const screen = createScreen();
const stopping = new AbortController();

// A second signal does not force the exit, since npx and some libraries repeat the first.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stopping.abort());
stopping.signal.addEventListener('abort', () => {
  screen.status('Stopping');
  setTimeout(() => process.exit(EXIT.unfinished), GRACE_MS);
});

async function main(): Promise<keyof typeof EXIT> {
  const call = parseCall(process.argv.slice(2), commands);
  if (call.kind !== 'run') {
    screen.result(call.kind === 'version' ? version : helpFor(call.name, screen.out));
    return 'done';
  }
  const [{ openHost }, run] = await Promise.all([import('./host'), LOADERS[call.name]()]);
  const host = await openHost(call, screen, stopping);
  let outcome: Outcome = 'unfinished';
  try {
    outcome = await run(call.args, host);
  } catch (error) {
    if (error instanceof UsageError) throw new UsageError(error.message, call.name);
    screen.problem(stopping.signal.aborted ? 'Stopped.' : host.explain(error));
  } finally {
    await host.close();
  }
  if (outcome !== 'done' && call.name !== 'doctor' && host.hasMetSetupFault() && !stopping.signal.aborted) {
    screen.note('Run throughline doctor to check your setup.');
  }
  return outcome;
}

function report(error: unknown): keyof typeof EXIT {
  screen.problem(error instanceof Error ? error.message : String(error));
  if (!(error instanceof UsageError)) return 'unfinished';
  screen.note(`Run ${['throughline', error.command, '--help'].filter(Boolean).join(' ')} for the usage.`);
  return 'wrongCall';
}

// A time limit does not keep Node running. With only that left to wait for, it would exit with 0 and say nothing.
setInterval(() => undefined, 60_000);

void main()
  .catch(report)
  .then(async (outcome) => {
    const isPrinted = await screen.close();
    process.exit(isPrinted ? EXIT[outcome] : EXIT.unfinished);
  });
