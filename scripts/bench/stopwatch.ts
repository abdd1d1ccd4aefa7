import type { ContentBlock, Message } from '@anthropic-ai/sdk/resources/messages';
import assert from 'node:assert/strict';
import { buffer } from 'node:stream/consumers';
import { describeModel, findModel, knownModels } from '../../test/stand-ins/anthropic/models';
import { streamMessage } from '../../test/stand-ins/anthropic/stream';
import { sendJson, serve } from '../../test/stand-ins/http';

export const MODEL = 'claude-sonnet-4-6';

// One address from run to run, as a real service has.
let port = 0;

export interface Call {
  name: string;
  input: unknown;
}

function replyWith(call: Call | undefined, step: number): Message {
  const content = [
    { type: 'text', text: call ? 'On to the next part of the task.' : 'Done.', citations: null },
    ...(call ? [{ type: 'tool_use', id: `toolu_${step}`, ...call }] : []),
  ] as ContentBlock[];
  // The usage stays small, so that neither agent compacts its history.
  const usage = { input_tokens: 100, output_tokens: 20 };
  const stop_reason = call ? 'tool_use' : 'end_turn';
  return {
    id: `msg_${step}`,
    type: 'message',
    role: 'assistant',
    model: MODEL,
    content,
    stop_reason,
    usage,
  } as Message;
}

/**
 * A Messages API that replies with each call in turn and then ends. It checks nothing and parses no request, so the
 * time from the end of a reply to the last byte of the next request is all the client's.
 */
export async function startStopwatch(calls: Call[], beforeLastReply: () => void) {
  const requestedAt: number[] = [];
  const repliedAt: number[] = [];
  let lastRequest: Buffer | undefined;

  const server = await serve(async (request, response) => {
    if (request.method === 'GET') return sendJson(response, 200, describeModel(findModel(knownModels, MODEL)!));
    lastRequest = await buffer(request);
    const step = requestedAt.push(performance.now()) - 1;
    if (step === calls.length) beforeLastReply();
    const message = replyWith(calls[step], step);
    const blocks = message.content.map((block) => ({ type: 'block' as const, block }));
    await streamMessage(response, message, blocks, 0);
    repliedAt.push(performance.now());
  }, port);
  port = Number(new URL(server.url).port);

  return {
    ...server,
    /** Throws unless every call was made and worked, since a failed one would be quick. */
    results() {
      assert.equal(requestedAt.length, calls.length + 1, 'The agent did not take every step');
      const history = String(lastRequest);
      assert.doesNotMatch(history, /"is_error":true/, 'A tool call failed');
      const steps = requestedAt.slice(1).map((at, step) => at - repliedAt[step]!);
      return { firstRequestAt: requestedAt[0]!, steps, history };
    },
  };
}
