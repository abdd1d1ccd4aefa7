import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { exitCodeOf, type Launched, platformOf } from '../platform';

/** How long a command has to clean up after itself before it is killed. */
const GRACE_MS = 2000;
/** How long to wait for the end of the output, which a process that has left the tree can keep open. */
const DRAIN_MS = 1000;

export interface Started extends Launched {
  /** Asks the command to end, where a signal to its tree would end the sandbox first. */
  interrupt?: () => void;
}

/** Passes a command's output on until it ends or is stopped, ends its whole tree, and gives its exit code. */
export async function supervise(
  { child, outputs, interrupt }: Started,
  stopAsked: Promise<void>,
  passOn: (text: string) => Promise<void>,
): Promise<number> {
  let isEnding = false;
  const drained = Promise.all(outputs.map((output) => once(output, 'close')));
  for (const output of outputs) {
    // A command that prints faster than the host reads has to wait, but the last of its output is never held up.
    output.setEncoding('utf8').on('data', (text: string) => {
      if (!isEnding) output.pause();
      void passOn(text).then(() => output.resume());
    });
  }
  const exited = once(child, 'exit') as Promise<Parameters<typeof exitCodeOf>>;

  const wasStopped = await Promise.race([exited.then(() => false), stopAsked.then(() => true)]);
  const signalTree = platformOf(process.platform).treeOf(child);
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
  for (const output of outputs) output.destroy();
  return code;
}
