import type { Agent } from '../agent/agent';
import { refuseAll } from '../agent/approval';
import { createCap } from '../agent/caps';
import { createMemoryJournal } from '../agent/journal/journal';
import { type Model, type ModelRequest, textBlock } from '../agent/model';
import { sendWithinCaps } from '../agent/request';
import { estimateTokens } from '../agent/tokens';
import type { App } from '../app/app';
import { chatSetupOf } from '../app/options';
import { dearestListedModel, NO_SPEND, type Spend, spendOf, type Usage } from '../base/cost';
import { plural } from '../base/text';
import { chatHeader, type ChatSetup } from '../chat/setup';
import { type Check, failed, failedWith, passed, skipped } from './check';

/** All that Check Setup spends goes on this file's one request. */
const CAP_USD = 0.0099;
const MAX_TOKENS = 8;
/** Anthropic adds a prompt of its own to a request with tools. */
const ADDED_TOKENS = 500;

/** A plain request writes no cache. An unknown price is taken to be the highest that we know. */
function worstCostOf(model: Model, usage: Usage): Spend {
  const worst = { ...usage, input: usage.input + usage.cacheWrite + ADDED_TOKENS, cacheWrite: 0 };
  const spend = model.costOf(worst);
  return spend.usd === null ? spendOf(worst, dearestListedModel(), {}) : spend;
}

/** The request with as many of its tools as the cap pays for. Undefined if it does not even pay for the prompt. */
function withinCap(model: Model, request: ModelRequest): ModelRequest | undefined {
  const { usd } = worstCostOf(model, { ...NO_SPEND, input: estimateTokens(request), output: MAX_TOKENS });
  if (usd !== null && usd <= CAP_USD) return request;
  return request.tools.length > 0 ? withinCap(model, { ...request, tools: request.tools.slice(0, -1) }) : undefined;
}

/** Sends a chat's own prompt and tools, once, and lets the model say a few words. */
export const modelCheck = (app: App, host: Pick<ChatSetup, 'tools' | 'language'>): Check => ({
  id: 'model',
  title: 'Model',
  seconds: 120,
  async run({ signal, findingOf }) {
    if ((await findingOf('anthropic')).status !== 'passed') return skipped('See Anthropic.');
    const setup = chatSetupOf(app, { ...host, approver: refuseAll });
    const [model, header] = await Promise.all([setup.model(), chatHeader(setup)]);
    // One web search costs a cent, and a server's tools have a line of their own.
    const tools = header.tools.filter((tool) => 'input_schema' in tool && !tool.name.startsWith('mcp__'));
    const request = withinCap(model, {
      system: header.system,
      tools,
      messages: [{ role: 'user', content: [textBlock('Say OK.')] }],
      maxTokens: MAX_TOKENS,
      isPlain: true,
    });
    if (!request) return skipped(`One request to ${model.id} could cost more than a cent.`);

    const allowance = { usd: CAP_USD, tokens: Infinity };
    const agent: Agent = {
      model: { ...model, costOf: (usage) => worstCostOf(model, usage) },
      journal: createMemoryJournal(header),
      tools: [],
      approver: refuseAll,
      limits: { ...allowance, steps: 1 },
      caps: [createCap(allowance)],
      redact: app.secrets.redact,
    };
    const { stopReason, failure, spend } = await sendWithinCaps(agent, request, 'requesting', signal);
    const isModelsOwn = failure?.kind === 'not_found' || failure?.kind === 'refused';
    if (failure) return { ...failedWith(failure), spend, subject: isModelsOwn ? 'model' : undefined };
    if (stopReason === null) return { ...failed('The reply broke off. Check again.'), spend };

    const all = plural(tools.length, 'tool');
    const price = spend.usd === null ? 'at the highest price. Give its own in throughline.prices' : 'at its price';
    const sent =
      request.tools.length === tools.length
        ? `all ${all}`
        : `${request.tools.length} of ${all}, as many as a cent pays for ${price}`;
    return passed(`${model.id} answers the chat’s prompt with ${sent}.`, { spend });
  },
});
