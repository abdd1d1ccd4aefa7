import assert from 'node:assert/strict';
import * as z from 'zod';
import { contributes } from '../package.json';
import { listModels } from '../src/agent/anthropic/catalog';
import { createAnthropicModel } from '../src/agent/anthropic/model';
import { refuseAll } from '../src/agent/approval';
import { historyOf } from '../src/agent/journal/history';
import { createMemoryJournal, newHeader } from '../src/agent/journal/journal';
import { limitationsIn, limitBlocks } from '../src/agent/limitations';
import { runAgent, spendIn } from '../src/agent/loop';
import { type Message, textBlock, type ToolDefinition } from '../src/agent/model';
import { defineTool, type Tool } from '../src/agent/tool';
import type { Endpoint } from '../src/base/connections/endpoint';
import { describeFailure } from '../src/base/failure';
import { timeLimit } from '../src/base/waiting';
import { createLinearTracker } from '../src/linear/client/tracker';

/** Each is something that the stand-ins take for granted. */
export type Checks = Record<string, () => Promise<string | void>>;

const { properties } = contributes.configuration;
const CHAT_MODEL = properties['throughline.model'].default;
const RESEARCH_MODEL = properties['throughline.resources.model'].default;
// Long enough to be cached on any model.
const SYSTEM = `Do as the user asks, briefly. ${'This sentence only lengthens the prompt. '.repeat(600)}`;

const PIXEL = {
  type: 'base64',
  media_type: 'image/gif',
  data: 'R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7',
} as const;

const kindOf = (failing: Promise<unknown>): Promise<string> =>
  failing.then(
    () => 'success',
    (error) => describeFailure(error).kind,
  );

export function anthropicChecks(endpoint: Endpoint): Checks {
  async function converse(model: string, text: string, tools: Tool[], serverTools: ToolDefinition[] = []) {
    const definitions = [...tools.map(({ definition }) => definition), ...serverTools];
    const journal = createMemoryJournal(newHeader({ system: SYSTEM, tools: definitions }));
    journal.append({ type: 'message', text, attachments: [], content: [textBlock(text)] });
    const limits = { steps: 4, usd: 0.3, tokens: 100_000 };
    const agent = { journal, tools, limits, approver: refuseAll, redact: String };
    const ending = await runAgent({ ...agent, model: createAnthropicModel(endpoint, model) }, timeLimit(120_000));
    assert.equal(ending.reason, 'answered', ending.failure?.message);
    assert.deepEqual(
      limitationsIn(journal.entries),
      limitationsIn([]),
      'The API refused a request as it was first sent',
    );
    return { entries: journal.entries, spend: spendIn(journal.entries) };
  }

  return {
    'The default models are offered': async () => {
      const ids = (await listModels(endpoint)).map(({ id }) => id);
      for (const model of [CHAT_MODEL, RESEARCH_MODEL]) assert.ok(ids.includes(model), `${model} is not listed`);
    },
    'A wrong key is told from other faults': async () =>
      assert.equal(await kindOf(listModels({ ...endpoint, key: 'sk-ant-wrong' })), 'unauthorized'),
    'A tool call goes round with its thinking, and is read from the cache': async () => {
      const prepare = () => ({ line: { verb: 'Ping' }, run: async () => ({ content: 'pong' }) });
      const ping = defineTool({ name: 'ping', description: 'Answers.', input: z.object({}), readOnly: true, prepare });
      const { entries, spend } = await converse(CHAT_MODEL, 'Call ping once, then repeat its answer.', [ping]);
      assert.ok(
        entries.some(({ type }) => type === 'result'),
        'The tool was not called',
      );
      assert.ok(spend.cacheRead > 0, 'Nothing was read from the cache');
      return `$${spend.usd?.toFixed(3)}`;
    },
    'An error result with an image is taken, and so is streamed tool input': async () => {
      const content = [textBlock('It is broken.'), { type: 'image' as const, source: PIXEL }];
      const prepare = () => ({ line: { verb: 'Look' }, run: async () => ({ content, isError: true }) });
      const look = defineTool({ name: 'look', description: 'Looks.', input: z.object({}), readOnly: true, prepare });
      const { entries } = await converse(CHAT_MODEL, 'Call look once, then say what it said.', [look]);
      assert.ok(
        entries.some(({ type }) => type === 'result'),
        'The tool was not called',
      );
    },
    'A history is taken without its earlier thinking, and with the blank text that it came with': async () => {
      const { entries } = await converse(CHAT_MODEL, 'Think about 17 x 23, then answer.', []);
      const [question, answer] = historyOf(entries);
      const model = createAnthropicModel(endpoint, CHAT_MODEL);
      for (const content of [answer.content, limitBlocks(answer.content, {})]) {
        const messages: Message[] = [
          question,
          { ...answer, content },
          { role: 'user', content: [textBlock('Add 1.')] },
        ];
        const request = { system: SYSTEM, tools: [], messages, maxTokens: 2_000 };
        const { failure } = await model.send(request, () => undefined, timeLimit(120_000));
        assert.equal(failure?.message, undefined);
      }
    },
    'A web search gives pages and is counted': async () => {
      const search: ToolDefinition = { type: 'web_search_20250305', name: 'web_search', max_uses: 1 };
      const { entries, spend } = await converse(RESEARCH_MODEL, 'Search the web for the zod docs.', [], [search]);
      assert.match(JSON.stringify(entries), /"type":"web_search_result"/);
      assert.equal(spend.searches, 1);
      return `$${spend.usd?.toFixed(3)}`;
    },
  };
}

/** These only read. Every reply is checked against our schemas on its way in. */
export function linearChecks({ key, url, fetch }: Endpoint): Checks {
  const connect = (token: string) =>
    createLinearTracker({ credential: { kind: 'apiKey', token }, url, fetch, redact: async (text) => text });
  const tracker = connect(key);

  return {
    'A wrong key is told from other faults': async () =>
      assert.equal(await kindOf(connect('lin_api_wrong').viewer()), 'unauthorized'),
    'Teams have states': async () => {
      const [team] = await tracker.teams();
      assert.ok((await tracker.states(team.id)).some(({ type }) => type === 'started'));
    },
    'Issues are listed, read in full, synced and searched': async () => {
      const [issue] = await tracker.assignedIssues();
      assert.ok(issue, 'Assign yourself an open issue for this check');
      assert.equal((await tracker.issueDetail(issue.identifier.toLowerCase())).id, issue.id);
      const justBefore = new Date(Date.parse(issue.updatedAt) - 1000).toISOString();
      assert.ok((await tracker.changedIssues(justBefore, [issue.id])).some(({ id }) => id === issue.id));
      assert.ok((await tracker.searchIssues(issue.title, 20)).length > 0);
    },
    'An unknown id reads as not found': async () => {
      assert.equal(await kindOf(tracker.issue(crypto.randomUUID())), 'not_found');
      assert.equal(await tracker.comment(crypto.randomUUID()), undefined);
    },
  };
}
