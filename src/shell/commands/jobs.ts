import { describeFailure } from '../../base/failure';
import type { Secrets } from '../../workspace/secrets/secrets';
import type { Denied, Exit, Session, Target } from '../types';
import type { CommandRequest, Rights } from './gate';
import { createOutput } from './output';

const OUTPUT_BYTES = 30_000;
const MAX_DENIALS = 20;

export type Outcome = ({ type: 'exited' } & Exit) | { type: 'stopped' } | { type: 'failed'; message: string };

/** A command that has been started. Its output is always redacted, and cut in the middle if it is long. */
export interface Job {
  readonly request: CommandRequest;
  readonly target: Target;
  readonly session: Session;
  /** The id of the chat that started it, if one did. */
  readonly owner: string | undefined;
  /** Never rejects. */
  readonly ended: Promise<Outcome>;
  /** Resolves when the first of its ports can be reached. */
  readonly listening: Promise<void>;
  /** Undefined while it runs. */
  outcome(): Outcome | undefined;
  ports(): number[];
  /** The secret files and variables that the sandbox keeps from it. */
  hidden(): { files: string[]; variables: string[] };
  denied(): Denied[];
  /** For live display. It does not look for new secrets first, so it must not be stored or sent. */
  peek(bytes?: number): string;
  output(): Promise<string>;
  /** What it has printed since this was last called. */
  newOutput(): Promise<string>;
  /** Resolves once its process tree is gone and its ports are free. */
  stop(): Promise<void>;
}

interface JobOptions {
  session: Session;
  owner: string | undefined;
  secrets: Secrets;
  rights: Rights;
  env: Record<string, string> | undefined;
  onOutput: ((text: string) => void) | undefined;
  onChange: (what: 'output' | 'state') => void;
}

export async function startJob(request: CommandRequest, options: JobOptions): Promise<Job> {
  const { session, secrets, rights, env, onOutput, onChange } = options;
  const [all, unread] = [createOutput(), createOutput()];
  const denied = new Map<string, Denied>();
  let hidden: ReturnType<Job['hidden']> = { files: [], variables: [] };
  let ports: number[] = [];
  let outcome: Outcome | undefined;
  let isStopping = false;
  let announcePorts: () => void;
  const listening = new Promise<void>((resolve) => (announcePorts = resolve));

  // The command may have written a secret file and printed it.
  const learnSecrets = async (): Promise<void> => secrets.learn(await session.secretValues(rights.target));
  await learnSecrets();

  const process = session.start({
    ...rights,
    command: request.command,
    folder: request.folder.file,
    env,
    serves: request.background,
    onEvent(event) {
      if (event.type === 'output') for (const output of [all, unread]) output.add(event.text);
      if (event.type === 'output') onOutput?.(event.text);
      if (event.type === 'hidden') hidden = event;
      if (event.type === 'denied' && denied.size < MAX_DENIALS) denied.set(JSON.stringify(event), event.denied);
      if (event.type === 'ports') ports = event.ports;
      if (ports.length > 0) announcePorts();
      onChange(event.type === 'output' ? 'output' : 'state');
    },
  });

  const ended = process.exited
    .then(
      (exit): Outcome => (isStopping ? { type: 'stopped' } : { type: 'exited', ...exit }),
      (error: unknown): Outcome => ({ type: 'failed', message: describeFailure(error).message }),
    )
    .then((result) => {
      [outcome, ports] = [result, []];
      onChange('state');
      return result;
    });

  const view = (bytes = OUTPUT_BYTES): Parameters<typeof all.show>[0] => ({
    secrets: secrets.values(),
    bytes,
    // A command that was stopped may have been halfway through printing a secret.
    isComplete: outcome?.type === 'exited',
  });

  return {
    request,
    target: rights.target,
    session,
    owner: options.owner,
    ended,
    listening,
    outcome: () => outcome,
    ports: () => ports,
    hidden: () => hidden,
    denied: () => [...denied.values()],
    peek: (bytes) => all.show(view(bytes)),
    output: () => learnSecrets().then(() => all.show(view())),
    newOutput: () => learnSecrets().then(() => unread.take(view())),
    async stop() {
      isStopping = true;
      await process.stop();
      await ended;
    },
  };
}

export function hasFailed(job: Job): boolean {
  const outcome = job.outcome();
  return outcome?.type === 'exited' && (outcome.code !== 0 || outcome.hadFailure);
}

/** A few words on how the job stands, such as `exit code 1`. */
export function describeJob(job: Job): string {
  const outcome = job.outcome();
  if (outcome?.type === 'exited') return `exit code ${outcome.code}`;
  if (outcome) return outcome.type === 'stopped' ? 'stopped' : 'did not start';
  const addresses = job.ports().map((port) => `localhost:${port}`);
  return addresses.length > 0 ? `running on ${addresses.join(', ')}` : 'running';
}
