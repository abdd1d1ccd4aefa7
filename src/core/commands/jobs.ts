import { describeFailure } from '../failure';
import { isEnvFile } from '../secrets/names';
import type { Secrets } from '../secrets/secrets';
import type { Confinement, Shell } from '../shell';
import type { CommandRequest, Rights } from './gate';
import { createOutput } from './output';

const OUTPUT_BYTES = 30_000;
const MAX_BLOCKED_HOSTS = 10;

export type Outcome = { type: 'exited'; code: number } | { type: 'stopped' } | { type: 'failed'; message: string };

/** A command that has been started. Its output is always redacted, and cut in the middle if it is long. */
export interface Job {
  readonly request: CommandRequest;
  readonly sandbox: Confinement | undefined;
  /** Never rejects. */
  readonly ended: Promise<Outcome>;
  /** Resolves when the first of its ports can be reached. */
  readonly listening: Promise<void>;
  /** Undefined while it runs. */
  outcome(): Outcome | undefined;
  ports(): number[];
  blockedHosts(): string[];
  /** For live display. It does not look for new secrets first, so it must not be stored or sent. */
  peek(bytes?: number): string;
  output(): Promise<string>;
  /** What it has printed since this was last called. */
  newOutput(): Promise<string>;
  /** Resolves once its process tree is gone and its ports are free. */
  stop(): Promise<void>;
}

interface JobOptions {
  shell: Shell;
  secrets: Secrets;
  rights: Rights;
  env: Record<string, string> | undefined;
  onChange: (what: 'output' | 'state') => void;
}

export function startJob(request: CommandRequest, { shell, secrets, rights, env, onChange }: JobOptions): Job {
  const readOnly = rights.envFiles ? secrets.files().filter(isEnvFile) : [];
  const hidden = secrets.files().filter((file) => !readOnly.includes(file));
  const sandbox = rights.sandboxed ? { hidden, readOnly } : undefined;
  const [all, unread] = [createOutput(), createOutput()];
  const blockedHosts = new Set<string>();
  let ports: number[] = [];
  let outcome: Outcome | undefined;
  let isStopping = false;
  let announcePorts: () => void;
  const listening = new Promise<void>((resolve) => (announcePorts = resolve));

  const process = shell.start({
    command: request.command,
    folder: request.folder.file,
    env,
    sandbox,
    serves: request.background,
    onEvent(event) {
      if (event.type === 'output') for (const output of [all, unread]) output.add(event.text);
      if (event.type === 'blocked' && blockedHosts.size < MAX_BLOCKED_HOSTS) blockedHosts.add(event.host);
      if (event.type === 'ports') ports = event.ports;
      if (ports.length > 0) announcePorts();
      onChange(event.type === 'output' ? 'output' : 'state');
    },
  });

  const ended = process.exited
    .then(
      (code): Outcome => (isStopping ? { type: 'stopped' } : { type: 'exited', code }),
      (error: unknown): Outcome => ({ type: 'failed', message: describeFailure(error).message }),
    )
    .then((result) => {
      [outcome, ports] = [result, []];
      onChange('state');
      return result;
    });

  const view = (bytes = OUTPUT_BYTES): Parameters<typeof all.show>[0] => ({
    secrets: [...secrets.values(), ...shell.secretValues()],
    bytes,
    // A command that was stopped may have been halfway through printing a secret.
    isComplete: outcome?.type === 'exited',
  });

  return {
    request,
    sandbox,
    ended,
    listening,
    outcome: () => outcome,
    ports: () => ports,
    blockedHosts: () => [...blockedHosts],
    peek: (bytes) => all.show(view(bytes)),
    // The command may have written a secret file and printed it.
    output: () => secrets.refresh().then(() => all.show(view())),
    newOutput: () => secrets.refresh().then(() => unread.take(view())),
    async stop() {
      isStopping = true;
      await process.stop();
      await ended;
    },
  };
}

/** A few words on how the job stands, such as `exit code 1`. */
export function describeJob(job: Job): string {
  const outcome = job.outcome();
  if (outcome?.type === 'exited') return `exit code ${outcome.code}`;
  if (outcome) return outcome.type === 'stopped' ? 'stopped' : 'did not start';
  const addresses = job.ports().map((port) => `localhost:${port}`);
  return addresses.length > 0 ? `running on ${addresses.join(', ')}` : 'running';
}
