// Watches over one command: sets its sandbox up, passes its output on, and ends it when the host says so or is gone.
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { describeFailure } from '../../core/failure';
import type { Order, WorkerMessage } from './orders';
import { exitCodeOf, type Launched, platformOf } from './platform';

/** How long a command has to clean up after itself before it is killed. */
const GRACE_MS = 2000;
/** How long to wait for the end of the output, which a process that has left the tree can keep open. */
const DRAIN_MS = 1000;

export interface Started extends Launched {
  /** Asks the command to end, where a signal cannot reach it. */
  interrupt?: () => void;
  /** Throws if the command never got to run. */
  finish?: () => Promise<void>;
}

const platform = platformOf(process.platform);
let isEnding = false;

const stopAsked = new Promise<void>((resolve) => {
  process.on('message', (message) => message === 'stop' && resolve());
  for (const event of ['disconnect', 'SIGTERM', 'SIGINT', 'SIGHUP']) process.on(event, () => resolve());
  process.stdout.on('error', () => resolve());
});

function tell(message: WorkerMessage): Promise<void> {
  return new Promise((resolve) => process.send?.(message, undefined, undefined, () => resolve()));
}

async function start(order: Order, scratch: string): Promise<Started> {
  if (order.sandbox)
    return (await import('./sandbox')).startSandboxed(order, order.sandbox, scratch, (it) => void tell(it));
  return platform.launch(order.command, { cwd: order.folder, env: { ...order.env, ...order.extraEnv }, scratch });
}

async function supervise({ child, outputs, interrupt, finish }: Started): Promise<number> {
  const drained = Promise.all(outputs.map((output) => once(output, 'close')));
  for (const output of outputs) output.on('data', (bytes: Buffer) => passOn(bytes, output));
  const exited = once(child, 'exit') as Promise<Parameters<typeof exitCodeOf>>;

  const wasStopped = await Promise.race([exited.then(() => false), stopAsked.then(() => true)]);
  const signalTree = platform.treeOf(child);
  if (wasStopped) {
    if (interrupt) interrupt();
    else signalTree('SIGTERM');
    await Promise.race([Promise.all([exited, drained]), delay(GRACE_MS)]);
  }
  signalTree('SIGKILL');
  const code = exitCodeOf(...(await exited));
  isEnding = true;
  for (const output of outputs) output.resume();
  await Promise.race([drained, delay(DRAIN_MS)]);
  await finish?.().catch((error: unknown) => (wasStopped ? undefined : Promise.reject(error as Error)));
  return code;
}

/** A command that prints faster than the host reads has to wait, but the last of its output is never held up. */
function passOn(bytes: Buffer, output: Launched['outputs'][number]): void {
  if (process.stdout.write(bytes) || isEnding) return;
  output.pause();
  process.stdout.once('drain', () => output.resume());
}

async function work(order: Order): Promise<void> {
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'throughline-')));
  let ending: WorkerMessage;
  try {
    ending = { type: 'exited', code: await supervise(await start(order, scratch)) };
  } catch (error) {
    ending = { type: 'failed', message: describeFailure(error).message };
  }
  rmSync(scratch, { recursive: true, force: true });
  await new Promise((resolve) => process.stdout.write('', resolve));
  await tell(ending);
  process.exit();
}

// A command such as `pkill node` must not take its own supervisor down.
process.title = 'throughline-command';
process.once('message', (order: Order) => void work(order));
