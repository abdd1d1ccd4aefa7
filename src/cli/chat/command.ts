import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { addAbortSignal } from 'node:stream';
import { type Outcome, UsageError } from '../arguments';
import type { ChatArgs } from '../commands';
import type { Host } from '../host';
import { openSession } from './session';

// Past the limit for a message in any encoding, so that an endless input is refused as too long.
const ENOUGH_INPUT_BYTES = 1_000_000;

export async function chat(args: ChatArgs, host: Host): Promise<Outcome> {
  if (args.continue && args.issue) throw new UsageError('A chat keeps its issue, so --continue takes no --issue.');
  if (args['approve-plan'] && (!args.continue || args['plan-first']))
    throw new UsageError('--approve-plan goes with --continue, and not with --plan-first.');
  const { dialog, signal } = host;
  const model = await host.model(args.model ?? host.setting('model'));
  const defaultTask = args.issue ? 'Implement this issue.' : undefined;
  if (dialog && args.operands.length === 0 && !args['approve-plan']) {
    const { converse } = await import('./conversation');
    return converse(await openSession(args, model, host), dialog, host, defaultTask);
  }

  const task = (await taskIn(args, signal)) || defaultTask;
  if (task === undefined && !args.continue) {
    throw new UsageError('Give the task as PROMPT or on standard input. A conversation needs a terminal.');
  }
  const session = await openSession(args, model, host);
  const isAnswered = await session.work(task, signal);
  const isAnythingLeft = await session.reportLeftovers();
  return isAnswered && !isAnythingLeft ? 'done' : 'unfinished';
}

/** Beside a prompt, input is read only where "-" asks for it, since CI often leaves a pipe open for ever. */
async function taskIn({ operands, 'approve-plan': hasTask }: ChatArgs, signal: AbortSignal): Promise<string> {
  const words = operands.filter((word) => word !== '-');
  const wantsInput = operands.includes('-') || (operands.length === 0 && !hasTask && !process.stdin.isTTY);
  return [words.join(' '), wantsInput ? await readInput(signal) : ''].join('\n\n').trim();
}

async function readInput(signal: AbortSignal): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of addAbortSignal(signal, process.stdin) as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > ENOUGH_INPUT_BYTES) break;
  }
  return legacyHookDecode(Buffer.concat(chunks));
}
