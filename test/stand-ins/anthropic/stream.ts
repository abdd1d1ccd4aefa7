import type { ContentBlock, Message } from '@anthropic-ai/sdk/resources/messages';
import type { ServerResponse } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import type { Step } from './compose';
import { newId } from './errors';
import type { Interruption } from './replies';

interface Event {
  type: string;
  [field: string]: unknown;
}

/** Small pieces, but no more than a few hundred, so that a huge reply stays quick. */
function pieces(text: string) {
  const size = Math.max(12, Math.ceil(text.length / 300));
  return text.match(new RegExp(`.{1,${size}}`, 'gsu')) ?? [];
}

function split(block: ContentBlock, json?: string): { start: object; deltas: object[] } {
  switch (block.type) {
    case 'text':
      return {
        start: { ...block, text: '', citations: block.citations && [] },
        deltas: [
          ...(block.citations ?? []).map((citation) => ({ type: 'citations_delta', citation })),
          ...pieces(block.text).map((text) => ({ type: 'text_delta', text })),
        ],
      };
    case 'thinking':
      return {
        start: { ...block, thinking: '', signature: '' },
        deltas: [
          ...pieces(block.thinking).map((thinking) => ({ type: 'thinking_delta', thinking })),
          { type: 'signature_delta', signature: block.signature },
        ],
      };
    case 'tool_use':
    case 'server_tool_use':
      return {
        start: { ...block, input: {} },
        deltas: ['', ...pieces(json ?? JSON.stringify(block.input))].map((partial_json) => ({
          type: 'input_json_delta',
          partial_json,
        })),
      };
    default:
      return { start: block, deltas: [] };
  }
}

function* eventsOf(message: Message, steps: Step[]): Generator<{ send: Event } | Interruption> {
  const { container, stop_reason, stop_sequence, stop_details, usage } = message;
  const unfinished = { content: [], stop_reason: null, stop_details: null };
  const usageSoFar = { ...usage, output_tokens: 1, server_tool_use: null };
  yield { send: { type: 'message_start', message: { ...message, ...unfinished, usage: usageSoFar } } };
  yield { send: { type: 'ping' } };

  let index = -1;
  for (const step of steps) {
    if (step.type !== 'block') {
      yield step;
      continue;
    }
    if (index >= 0) yield { send: { type: 'content_block_stop', index } };
    index++;
    const { start, deltas } = split(step.block, step.json);
    yield { send: { type: 'content_block_start', index, content_block: start } };
    for (const delta of deltas) yield { send: { type: 'content_block_delta', index, delta } };
  }
  if (index >= 0) yield { send: { type: 'content_block_stop', index } };
  yield { send: { type: 'message_delta', delta: { container, stop_reason, stop_sequence, stop_details }, usage } };
  yield { send: { type: 'message_stop' } };
}

/** Returns the blocks that it began to send. */
export async function streamMessage(response: ServerResponse, message: Message, steps: Step[], paceMs: number) {
  const hangUp = new Promise((resolve) => (response.destroyed ? resolve(null) : response.once('close', resolve)));
  const send = (event: Event) =>
    new Promise((resolve) => response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`, resolve));

  let begun = 0;
  response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', 'request-id': newId('req') });
  for (const next of eventsOf(message, steps)) {
    if (response.destroyed) break;
    if ('send' in next) {
      if (next.send.type === 'content_block_start') begun++;
      await Promise.race([send(next.send), hangUp]);
      if (paceMs) await delay(paceMs);
    } else if (next.type === 'gate') {
      await next.hold(hangUp);
    } else if (next.type === 'only-pings') {
      while (!response.destroyed) await Promise.race([send({ type: 'ping' }).then(() => delay(10)), hangUp]);
    } else if (next.type === 'cut-socket') {
      response.destroy();
    } else {
      if (next.type === 'stream-error') {
        await send({ type: 'error', error: { type: next.errorType, message: next.message } });
      }
      break;
    }
  }
  response.end();
  return message.content.slice(0, begun);
}
