import type { Agent, Limits } from './agent';
import type { Header } from './journal/entries';
import { createMemoryJournal, type Journal, newHeader } from './journal/journal';
import { type Model, textBlock, type ToolDefinition } from './model';
import type { Tool } from './tool';

/** One kind of agent, as data: a chat, an attempt of a run, a plan's breakdown or research. */
export interface AgentDefinition<Scope = void> extends Pick<
  Agent,
  'approver' | 'redact' | 'caps' | 'requiredTools' | 'tuning'
> {
  prompt: string;
  /** `scope` is what they work on. A bare definition is of a tool that Anthropic runs, such as web search. */
  tools(scope: Scope): Promise<(Tool | ToolDefinition)[]> | (Tool | ToolDefinition)[];
  /** These two are asked each time that the agent is built, so new keys and settings apply at once. */
  model(): Promise<Model> | Model;
  limits(): Limits;
}

/** Fixes the prompt and tools of a new conversation. */
export async function headerFor<Scope>(
  definition: AgentDefinition<Scope>,
  scopeOf: (journal: Journal) => Scope,
  issue?: Header['issue'],
): Promise<Header> {
  const header = newHeader({ system: definition.prompt, tools: [], issue });
  const tools = await definition.tools(scopeOf(createMemoryJournal(header)));
  return { ...header, tools: tools.map((tool) => ('definition' in tool ? tool.definition : tool)) };
}

/** A conversation that is not stored, and begins with `task`. */
export async function taskJournal(definition: AgentDefinition, task: string): Promise<Journal> {
  const journal = createMemoryJournal(await headerFor(definition, () => undefined));
  journal.append({ type: 'message', text: task, attachments: [], content: [textBlock(task)] });
  return journal;
}

/** Makes the agent for one call of `runAgent`. */
export async function buildAgent<Scope>(
  definition: AgentDefinition<Scope>,
  conversation: Pick<Agent, 'journal' | 'onProgress' | 'gatherNotes'>,
  scope: Scope,
): Promise<Agent> {
  const [model, all] = await Promise.all([definition.model(), definition.tools(scope)]);
  const tools = all.filter((tool) => 'definition' in tool);
  return { ...definition, ...conversation, model, tools, limits: definition.limits() };
}
