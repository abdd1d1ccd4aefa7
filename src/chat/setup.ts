import { type AgentDefinition, headerFor } from '../agent/definition';
import type { Header } from '../agent/journal/entries';
import { type Journal } from '../agent/journal/journal';
import type { Tuning } from '../agent/model';
import { ADDRESS_TOOLS, webTools } from '../agent/web';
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
import { heldUntilApproved, isPlanning } from './plan-first';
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
  maxFetches(): number;
  tuning(): Tuning;
  /** Says where the agent is, for a chat's first message. */
  surroundings(): Promise<string>;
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
    isPlanning: () => isPlanning(journal.entries),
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
    tuning: setup.tuning(),
    async tools(scope) {
      const own = await setup.tools(scope);
      const sources = ADDRESS_TOOLS.filter((name) => own.some(({ definition }) => definition.name === name));
      return [
        ...own.map((tool) => heldUntilApproved(tool, () => isPlanning(scope.area.journal.entries))),
        ...webTools({ searches: setup.maxSearches(), fetches: setup.maxFetches(), sources }),
      ];
    },
  };
}

export function chatHeader(setup: ChatSetup, issue?: Header['issue']): Promise<Header> {
  return headerFor(chatAgent(setup), (journal) => createScope(journal, setup, () => undefined), issue);
}
