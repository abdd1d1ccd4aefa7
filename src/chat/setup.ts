import type { Limits } from '../agent/agent';
import type { Approver } from '../agent/approval';
import type { Header } from '../agent/journal/entries';
import { createMemoryJournal, type Journal, newHeader } from '../agent/journal/journal';
import type { Model, ToolDefinition } from '../agent/model';
import type { Language } from '../base/language';
import { sleep } from '../base/waiting';
import type { DraftScope } from '../shell/tools/chat-draft';
import { createDraft } from '../shell/tools/chat-draft';
import { runsCode } from '../workspace/changes/runs-code';
import { openStagingArea } from '../workspace/changes/staging-area';
import type { Secrets } from '../workspace/secrets/secrets';
import type { Files } from '../workspace/tools/files';
import type { Toolbox } from '../workspace/tools/toolbox';
import type { Workspace } from '../workspace/workspace';
import type { DescribeIssue } from './mentions';
import { chatPrompt } from './prompt';

const REVIEW_POLL_MS = 100;

/** What a host gives its chats. The functions are called for each run, so new keys and settings apply at once. */
export interface ChatSetup {
  workspace: Workspace;
  secrets: Secrets;
  approver: Approver;
  language?: Language;
  tools: Toolbox;
  model(): Promise<Model>;
  limits(): Limits;
  maxSearches(): number;
  /** With whatever resources have been found for it. */
  describeIssue: DescribeIssue;
}

/** `autoTurn` gives the current turn while the chat accepts edits as they come. */
export function createScope(journal: Journal, setup: ChatSetup, autoTurn: () => number | undefined): DraftScope {
  const area = openStagingArea(journal, setup.workspace);
  const files: Files = {
    area,
    secrets: setup.secrets,
    seen: new Map(),
    acceptAs: (names) => (names.some(runsCode) ? undefined : autoTurn()),
  };
  return {
    ...files,
    draft: createDraft(files),
    // A review can also end by the user making the same edit by hand, which no entry announces.
    async untilReviewed(signal) {
      while ((await area.exclusively(() => area.reviews())).length > 0) await sleep(REVIEW_POLL_MS, signal);
    },
  };
}

/** Fixes the prompt and tools of a new chat. */
export async function chatHeader(setup: ChatSetup, issue?: Header['issue']): Promise<Header> {
  const header = newHeader({ system: chatPrompt(setup.workspace.rootNames()), tools: [], issue });
  const tools = await setup.tools(createScope(createMemoryJournal(header), setup, () => undefined));
  const maxSearches = setup.maxSearches();
  // This version searches directly. The later ones default to running code on Anthropic's servers.
  const webSearch: ToolDefinition = { type: 'web_search_20250305', name: 'web_search', max_uses: maxSearches };
  return { ...header, tools: [...tools.map(({ definition }) => definition), ...(maxSearches > 0 ? [webSearch] : [])] };
}
