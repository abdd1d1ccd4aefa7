import { rejectIf } from '../errors';
import type { Model } from '../models';
import { type Prompt, searchToolOf } from '../request';

function checkThinking({ thinking, output_config, max_tokens }: Prompt, model: Model, betas: string[]) {
  const effort = output_config?.effort;
  rejectIf(effort && !model.effort, `output_config.effort: ${model.id} does not support effort`);
  if (!thinking) return;

  const { type, budget_tokens: budget } = thinking;
  rejectIf(!model.thinking.includes(type), `thinking.type: "${type}" is not supported for ${model.id}`);
  rejectIf(
    type === 'enabled' ? !budget || budget < 1024 || budget >= max_tokens : budget !== undefined,
    'thinking.budget_tokens: goes with type "enabled", and must be at least 1024 and below max_tokens',
  );
  rejectIf(
    type === 'disabled' && (effort === 'xhigh' || effort === 'max'),
    `thinking.type: "disabled" is not supported at effort ${effort}`,
  );
  const requireBeta = (used: unknown, beta: string) =>
    rejectIf(used && !betas.includes(beta), `thinking: this option needs the beta ${beta}`);
  requireBeta(thinking.display === 'updates', 'thinking-display-updates-2026-08-18');
  requireBeta(thinking.block_binding, 'thinking-binding-controls-2026-08-01');
}

function checkSearchTool(prompt: Prompt, model: Model) {
  const search = searchToolOf(prompt);
  if (!search) return;
  rejectIf(
    search.allowed_domains && search.blocked_domains,
    'tools: web_search takes allowed_domains or blocked_domains, not both',
  );
  rejectIf(
    search.type !== 'web_search_20250305' && !model.codeExecution && search.allowed_callers?.join() !== 'direct',
    `tools: ${search.type} needs allowed_callers: ["direct"] on ${model.id}`,
  );
  rejectIf(prompt.output_config?.format, 'output_config.format: cannot be combined with the citations of web_search');
}

export function checkOptions(prompt: Prompt, model: Model, betas: string[]) {
  rejectIf(model.lifecycle === 'retired', `model: ${prompt.model} has been retired`);
  rejectIf(
    prompt.max_tokens > model.maxTokens,
    `max_tokens: ${prompt.max_tokens} > ${model.maxTokens}, which is the most output tokens allowed for ${model.id}`,
  );
  const choice = prompt.tool_choice?.type;
  rejectIf(
    (choice === 'any' || choice === 'tool') && (!model.forcedToolChoice || prompt.thinking?.type === 'enabled'),
    `tool_choice: forcing a tool with "${choice}" is not supported with this model or with a thinking budget`,
  );
  rejectIf(new Set(prompt.tools.map(({ name }) => name)).size < prompt.tools.length, 'tools: names must be unique');
  checkThinking(prompt, model, betas);
  checkSearchTool(prompt, model);
}
