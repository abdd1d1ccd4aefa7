import type { ModelInfo, ModelLine } from '@anthropic-ai/sdk/resources/models';

type ThinkingType = 'adaptive' | 'enabled' | 'disabled' | 'between_tools';

export interface Model {
  id: string;
  name: string;
  line: ModelLine | null;
  lifecycle: ModelInfo['lifecycle'];
  alias?: string;
  contextWindow: number;
  maxTokens: number;
  thinking: ThinkingType[];
  thinksByDefault: boolean;
  effort: boolean;
  codeExecution: boolean;
  forcedToolChoice: boolean;
  cacheMinimum: number;
}

export function model(id: string, name: string, line: ModelLine | null, traits: Partial<Model> = {}): Model {
  return {
    id,
    name,
    line,
    lifecycle: 'active',
    contextWindow: 1_000_000,
    maxTokens: 128_000,
    thinking: ['adaptive'],
    thinksByDefault: true,
    effort: true,
    codeExecution: true,
    forcedToolChoice: false,
    cacheMinimum: 512,
    ...traits,
  };
}

const older: Partial<Model> = {
  contextWindow: 200_000,
  maxTokens: 64_000,
  thinking: ['enabled', 'disabled'],
  thinksByDefault: false,
  effort: false,
  codeExecution: false,
  forcedToolChoice: true,
  cacheMinimum: 4096,
};
const retired: Partial<Model> = { ...older, lifecycle: 'retired' };

/** Newest first. */
export const knownModels = [
  model('claude-sonnet-5-6', 'Claude Sonnet 5.6', 'sonnet'),
  model('claude-opus-5-6', 'Claude Opus 5.6', 'opus'),
  model('claude-fable-5-2', 'Claude Fable 5.2', 'fable'),
  model('claude-haiku-5-5', 'Claude Haiku 5.5', 'haiku', {
    thinking: ['adaptive', 'disabled'],
    forcedToolChoice: true,
  }),
  model('claude-sonnet-5-5', 'Claude Sonnet 5.5', 'sonnet', { thinking: ['adaptive', 'between_tools'] }),
  model('claude-sonnet-4-6', 'Claude Sonnet 4.6', 'sonnet', {
    thinking: ['adaptive', 'enabled', 'disabled'],
    thinksByDefault: false,
    forcedToolChoice: true,
    cacheMinimum: 1024,
  }),
  model('claude-opus-4-5-20251101', 'Claude Opus 4.5', 'opus', {
    ...older,
    alias: 'claude-opus-4-5',
    lifecycle: 'deprecated',
  }),
  model('claude-haiku-4-5-20251001', 'Claude Haiku 4.5', 'haiku', { ...older, alias: 'claude-haiku-4-5' }),
  model('claude-sonnet-4-5-20250929', 'Claude Sonnet 4.5', 'sonnet', { ...retired, alias: 'claude-sonnet-4-5' }),
  model('claude-3-5-sonnet-20241022', 'Claude Sonnet 3.5', 'sonnet', retired),
  model('claude-3-5-haiku-20241022', 'Claude Haiku 3.5', 'haiku', { ...retired, alias: 'claude-3-5-haiku-latest' }),
  model('claude-3-opus-20240229', 'Claude Opus 3', 'opus', retired),
];

export const findModel = (models: Model[], id: string) => models.find((m) => m.id === id || m.alias === id);

export function describeModel(model: Model): ModelInfo {
  const yes = { supported: true };
  const no = { supported: false };
  const effort = { supported: model.effort };
  const codeExecution = { supported: model.codeExecution };
  const thinks = (type: ThinkingType) => ({ supported: model.thinking.includes(type) });
  return {
    type: 'model',
    id: model.id,
    display_name: model.name,
    line: model.line,
    lifecycle: model.lifecycle,
    created_at: '2026-01-01T00:00:00Z',
    deprecated_at: model.lifecycle === 'active' ? null : '2026-07-01T00:00:00Z',
    retires_at: { active: null, deprecated: '2027-01-22T00:00:00Z', retired: '2026-11-30T00:00:00Z' }[model.lifecycle],
    max_input_tokens: model.contextWindow,
    max_tokens: model.maxTokens,
    capabilities: {
      async_tools: no,
      batch: yes,
      citations: yes,
      code_execution: codeExecution,
      context_management: { ...no, clear_thinking_20251015: no, clear_tool_uses_20250919: no, compact_20260112: no },
      effort: { ...effort, low: effort, medium: effort, high: effort, xhigh: effort, max: effort },
      image_input: yes,
      pdf_input: yes,
      server_tools: { ...yes, web_search: yes, code_execution: codeExecution },
      structured_outputs: yes,
      thinking: {
        ...yes,
        types: {
          adaptive: thinks('adaptive'),
          enabled: thinks('enabled'),
          disabled: thinks('disabled'),
          between_tools: thinks('between_tools'),
        },
      },
    },
  };
}

// Far below the real page size, so that a client which reads only the first page is caught.
const largestPage = 5;

export function listModels(models: Model[], query: URLSearchParams) {
  const wanted = query.has('lifecycle[]') ? query.getAll('lifecycle[]') : ['active', 'deprecated'];
  const listed = models.filter(({ lifecycle }) => wanted.includes(lifecycle));
  const start = listed.findIndex(({ id }) => id === query.get('after_id')) + 1;
  const end = start + Math.min(Number(query.get('limit') ?? largestPage), largestPage);
  const data = listed.slice(start, end).map(describeModel);
  return { data, has_more: end < listed.length, first_id: data[0]?.id ?? null, last_id: data.at(-1)?.id ?? null };
}
