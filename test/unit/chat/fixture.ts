import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { refuseAll } from '../../../src/agent/approval';
import { createJournalStore } from '../../../src/agent/journal/journal-store';
import { recover } from '../../../src/agent/loop';
import { textOf } from '../../../src/agent/model';
import { chatSetupOf } from '../../../src/app/options';
import { startChatTools } from '../../../src/app/tools';
import { openChat } from '../../../src/chat/chat';
import { chatHeader } from '../../../src/chat/setup';
import { accept, reject } from '../../../src/workspace/changes/decisions';
import { partsOf } from '../../../src/workspace/changes/review';
import { undoTurn } from '../../../src/workspace/changes/undo';
import { type AnthropicStandIn, startAnthropic, toolUse } from '../../stand-ins/anthropic';
import { testApp } from '../../support/app';
import { cleanEnv, type Files, tempFolder } from '../../support/temp';

export const editOf = (file_path: string, old_content: string, new_content: string): [string, object] => [
  'edit_file',
  { file_path, old_content, new_content },
];

/** Real chats on real folders, talking to the Anthropic stand-in. Every test fails if the stand-in refused a request. */
export function useChats() {
  let anthropic: AnthropicStandIn;
  const open = [];
  before(async () => (anthropic = await startAnthropic()));
  after(() => anthropic.close());
  afterEach(async () => {
    const rejections = [...anthropic.rejections];
    anthropic.reset();
    await Promise.all(open.splice(0).map((it) => it.close()));
    assert.deepEqual(rejections, []);
  });

  async function start(files: Files = {}, options = {}) {
    const { folder = tempFolder(files), roots = [folder], model = 'claude-sonnet-5-6', prices, limits } = options;
    const app = testApp(roots, {
      settings: {
        model,
        prices,
        secretFiles: options.secretFiles,
        'chat.maxSearches': 3,
        'limits.steps': limits?.steps ?? 50,
        'limits.usd': limits?.usd ?? 5,
        'limits.tokens': limits?.tokens ?? 2_000_000,
        ...options.settings,
      },
      anthropic: { apiKey: options.key ?? anthropic.apiKey, url: anthropic.url },
      seen: () => [anthropic.apiKey],
      ...(options.home && { env: () => cleanEnv({ HOME: options.home, USERPROFILE: options.home }) }),
    });
    const { toolboxes = [], language, ...overrides } = options.setup ?? {};
    const { toolbox, stopAll } = startChatTools(app, { warn: assert.fail, language, platform: options.platform });
    open.push({ close: stopAll });
    const tools = async (scope) => [...(await toolbox(scope)), ...toolboxes.flatMap((more) => more(scope))];
    const setup = { ...chatSetupOf(app, { approver: refuseAll, tools, language }), ...overrides };
    const storage = options.storage ?? tempFolder();
    const journals = createJournalStore(storage);
    const journal = await (options.id
      ? journals.open(options.id)
      : journals.create(await chatHeader(setup, options.issue)));
    open.push(journal);
    journal.keepingDate(() => recover(journal));
    const progress = [];
    const chat = openChat(journal, setup, {
      onProgress: (event) => (progress.push(event), options.onProgress?.(event)),
    });
    const { area, transcript } = chat;

    async function say(text: string) {
      await chat.post(text);
      return chat.run();
    }

    /** Has the model make these calls in one reply, and gives their results. */
    async function calls(...uses: [name: string, input: object][]) {
      const before = journal.entries.length;
      anthropic.script(
        uses.map(([name, input]) => toolUse(name, input)),
        'Done.',
      );
      assert.equal((await say('Go on.')).reason, 'answered');
      const added = journal.entries.slice(before);
      const ids = added.find(({ type }) => type === 'reply').content.filter(({ type }) => type === 'tool_use');
      return ids.map(({ id }) => {
        const result = added.find((entry) => entry.type === 'result' && entry.id === id);
        return { ...result, text: textOf(result.content) };
      });
    }

    const call = async (name: string, input: object = {}) => (await calls([name, input]))[0];

    return {
      chat,
      area,
      journal,
      journals,
      storage,
      folder,
      progress,
      transcript,
      say,
      call,
      calls,
      edit: (file_path: string, old_content: string, new_content: string, more = {}) =>
        call('edit_file', { file_path, old_content, new_content, ...more }),
      path: (name: string) => join(folder, name),
      bytes: (name: string) => readFileSync(join(folder, name)),
      text: (name: string) => readFileSync(join(folder, name), 'utf8'),
      async acceptAll() {
        for (const review of await area.reviews())
          await accept(area, review.change.file, partsOf(review), transcript.current.turn);
      },
      async rejectAll() {
        for (const review of await area.reviews()) await reject(area, review.change.file, partsOf(review));
      },
      undo: (turn = transcript.current.turn) => undoTurn(area, turn),
      async reopen(changes = {}) {
        await journal.close();
        return start({}, { ...options, folder, storage, id: journal.header.id, ...changes });
      },
    };
  }

  return {
    start,
    get anthropic() {
      return anthropic;
    },
    /** Everything that has been sent to the model. */
    sent: () => JSON.stringify(anthropic.requests),
    /** The text blocks of the latest request's last message. */
    lastText: () => textOf(anthropic.requests.at(-1).messages.at(-1).content),
  };
}
