import { type AgentDefinition, headerFor } from '../agent/definition';
import type { Header } from '../agent/journal/entries';
import { type Journal } from '../agent/journal/journal';
import type { ToolDefinition } from '../agent/model';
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

/** What a host gives its chats. */
export interface ChatSetup extends Pick<AgentDefinition, 'approver' | 'model' | 'limits'> {
  workspace: Workspace;
  secrets: Secrets;
  /** The user's, for their own instructions and skills. */
  home?: string;
  language?: Language;
  tools: Toolbox;
  maxSearches(): number;
  /** Gives an issue as text, with the resources that were found for it. */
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

export function chatAgent(setup: ChatSetup): AgentDefinition<DraftScope> {
  return {
    ...setup,
    prompt: chatPrompt(setup.workspace.rootNames()),
    redact: setup.secrets.redact,
    async tools(scope) {
      const searches = setup.maxSearches();
      // This version searches directly. The later ones default to running code on Anthropic's servers.
      const webSearch: ToolDefinition = { type: 'web_search_20250305', name: 'web_search', max_uses: searches };
      return [...(await setup.tools(scope)), ...(searches > 0 ? [webSearch] : [])];
    },
  };
}

export function chatHeader(setup: ChatSetup, issue?: Header['issue']): Promise<Header> {
  return headerFor(chatAgent(setup), (journal) => createScope(journal, setup, () => undefined), issue);
}
