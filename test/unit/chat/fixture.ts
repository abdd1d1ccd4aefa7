import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createAnthropicModel } from '../../../src/agent/anthropic/model';
import { refuseAll } from '../../../src/agent/approval';
import { createJournalStore } from '../../../src/agent/journal/journal-store';
import { recover } from '../../../src/agent/loop';
import { textOf } from '../../../src/agent/model';
import { Failure } from '../../../src/base/failure';
import { openChat } from '../../../src/chat/chat';
import { chatHeader } from '../../../src/chat/setup';
import { accept, reject } from '../../../src/workspace/changes/decisions';
import { partsOf } from '../../../src/workspace/changes/review';
import { undoTurn } from '../../../src/workspace/changes/undo';
import { createDiskWorkspace } from '../../../src/workspace/disk/workspace';
import { createSecrets } from '../../../src/workspace/secrets/secrets';
import { type AnthropicStandIn, startAnthropic, toolUse } from '../../stand-ins/anthropic';
import { type Files, tempFolder } from '../../support/temp';

export const searchWorker = join(__dirname, '../../../dist/search-worker.js');

export function diskWorkspace(...folders: string[]) {
  const roots = folders.map((path) => ({ name: basename(path), path }));
  return createDiskWorkspace({ roots: () => roots, searchWorker });
}

/** Real chats on real folders, talking to the Anthropic stand-in. Every test fails if the stand-in refused a request. */
export function useChats() {
  let anthropic: AnthropicStandIn;
  const open = [];
  before(async () => (anthropic = await startAnthropic()));
  after(() => anthropic.close());
  afterEach(async () => {
    const rejections = [...anthropic.rejections];
    anthropic.reset();
    await Promise.all(open.splice(0).map((journal) => journal.close()));
    assert.deepEqual(rejections, []);
  });

  async function start(files: Files = {}, options = {}) {
    const { folder = tempFolder(files), roots = [folder], model = 'claude-sonnet-5-6', prices, limits } = options;
    const workspace = diskWorkspace(...roots);
    const secrets = createSecrets({
      workspace,
      extraGlobs: () => options.secretFiles ?? [],
      ownKeys: () => [anthropic.apiKey],
    });
    const setup = {
      workspace,
      secrets,
      approver: refuseAll,
      toolboxes: [],
      model: async () =>
        createAnthropicModel({ key: options.key ?? anthropic.apiKey, url: anthropic.url }, model, prices),
      limits: () => ({ steps: 50, usd: 5, tokens: 2_000_000, ...limits }),
      describeIssue: () => Promise.reject(new Failure('not_connected', 'Linear is not connected yet.')),
      ...options.setup,
    };
    const storage = options.storage ?? tempFolder();
    const journals = createJournalStore(storage);
    const journal = await (options.id
      ? journals.open(options.id)
      : journals.create(await chatHeader(setup, 3, options.issue)));
    open.push(journal);
    recover(journal);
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
