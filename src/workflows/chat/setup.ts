import type { Limits } from '../../core/agent';
import type { Approver } from '../../core/approval';
import { runsCode } from '../../core/changes/runs-code';
import { openStagingArea } from '../../core/changes/staging-area';
import type { Header } from '../../core/entries';
import { createMemoryJournal, type Journal, newHeader } from '../../core/journal';
import type { Language } from '../../core/language';
import type { Model, ToolDefinition } from '../../core/model';
import type { Secrets } from '../../core/secrets/secrets';
import type { Tool } from '../../core/tool';
import { sleep } from '../../core/waiting';
import type { Workspace } from '../../core/workspace';
import { createDraft } from '../../tools/draft';
import { fileTools } from '../../tools/file-tools';
import type { Files } from '../../tools/files';
import { findSymbolTool } from '../../tools/find-symbol';
import { getDiagnosticsTool } from '../../tools/get-diagnostics';
import type { Toolbox, ToolScope } from '../../tools/toolbox';
import type { DescribeIssue } from './mentions';
import { chatPrompt } from './prompt';

const REVIEW_POLL_MS = 100;

/** What a host gives its chats. The functions are called for each run, so new keys and settings apply at once. */
export interface ChatSetup {
  workspace: Workspace;
  secrets: Secrets;
  approver: Approver;
  language?: Language;
  /** Tools beyond those for files and the language. */
  toolboxes: Toolbox[];
  model(): Promise<Model>;
  limits(): Limits;
  /** With whatever resources have been found for it. */
  describeIssue: DescribeIssue;
}

/** `autoTurn` gives the current turn while the chat accepts edits as they come. */
export function createScope(journal: Journal, setup: ChatSetup, autoTurn: () => number | undefined): ToolScope {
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

export async function chatTools(scope: ToolScope, { language, toolboxes }: ChatSetup): Promise<Tool[]> {
  const languageTools = language ? [getDiagnosticsTool(scope, language), findSymbolTool(scope, language)] : [];
  const others = await Promise.all(toolboxes.map(async (toolbox) => toolbox(scope)));
  return [...fileTools(scope), ...languageTools, ...others.flat()];
}

/** Fixes the prompt and tools of a new chat. */
export async function chatHeader(setup: ChatSetup, maxSearches: number, issue?: Header['issue']): Promise<Header> {
  const header = newHeader({ system: chatPrompt(setup.workspace.rootNames()), tools: [], issue });
  const tools = await chatTools(
    createScope(createMemoryJournal(header), setup, () => undefined),
    setup,
  );
  // This version searches directly. The later ones default to running code on Anthropic's servers.
  const webSearch: ToolDefinition = { type: 'web_search_20250305', name: 'web_search', max_uses: maxSearches };
  return { ...header, tools: [...tools.map(({ definition }) => definition), ...(maxSearches > 0 ? [webSearch] : [])] };
}
