import * as z from 'zod';
import { rejectIf, Rejection } from './errors';

const cacheControl = z.strictObject({ type: z.literal('ephemeral'), ttl: z.enum(['5m', '1h']).optional() }).nullish();
const callId = z.string().regex(/^[\w-]+$/);
const jsonObject = z.record(z.string(), z.unknown());
const caller = z.looseObject({ type: z.string() }).optional();

function cacheable<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.strictObject({ type: z.literal(type), cache_control: cacheControl, ...shape });
}

const citation = z.strictObject({
  type: z.literal('web_search_result_location'),
  url: z.string(),
  title: z.string().nullable(),
  cited_text: z.string(),
  encrypted_index: z.string(),
});
const words = z.string().regex(/\S/, 'text content blocks must contain non-whitespace text');
const citedText = cacheable('text', { text: z.string(), citations: z.array(citation).nullish() });
const plainText = cacheable('text', {
  text: words,
  citations: z.array(z.unknown()).max(0, 'citations are allowed only on assistant text').nullish(),
});
const image = cacheable('image', {
  source: z.discriminatedUnion('type', [
    z.strictObject({
      type: z.literal('base64'),
      media_type: z.enum(['image/jpeg', 'image/png', 'image/gif', 'image/webp']),
      data: z.string(),
    }),
    z.strictObject({ type: z.literal('url'), url: z.url() }),
  ]),
});
const document = z.looseObject({ type: z.literal('document'), cache_control: cacheControl, source: jsonObject });

/** A string is shorthand for one text block. */
function blocks<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (typeof value === 'string' ? [{ type: 'text', text: value }] : value), z.array(item));
}

/** The same, where an empty string is allowed and means no block. */
function optionalBlocks<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (value === '' || value === undefined ? [] : value), blocks(item));
}

const toolResult = cacheable('tool_result', {
  tool_use_id: callId,
  content: optionalBlocks(z.discriminatedUnion('type', [plainText, image, document])),
  is_error: z.boolean().optional(),
  status: z.enum(['completed', 'failed']).optional(),
});
const searchResult = z.strictObject({
  type: z.literal('web_search_result'),
  url: z.string(),
  title: z.string(),
  page_age: z.string().nullish(),
  encrypted_content: z.string().optional(),
});
const searchError = z.strictObject({ type: z.literal('web_search_tool_result_error'), error_code: z.string() });
const fetchResult = z.strictObject({
  type: z.literal('web_fetch_result'),
  url: z.string(),
  retrieved_at: z.string().nullish(),
  content: document,
});
const fetchError = z.strictObject({ type: z.literal('web_fetch_tool_result_error'), error_code: z.string() });

const userBlock = z.discriminatedUnion('type', [plainText, image, document, toolResult]);
const assistantBlock = z.discriminatedUnion('type', [
  citedText,
  z.strictObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() }),
  cacheable('tool_use', { id: callId, name: z.string(), input: jsonObject, caller }),
  cacheable('server_tool_use', { id: callId.startsWith('srvtoolu_'), name: z.string(), input: jsonObject, caller }),
  cacheable('web_search_tool_result', {
    tool_use_id: callId,
    content: z.union([z.array(searchResult), searchError]),
    caller,
  }),
  cacheable('web_fetch_tool_result', { tool_use_id: callId, content: z.union([fetchResult, fetchError]), caller }),
]);
const message = z.discriminatedUnion('role', [
  z.strictObject({ role: z.literal('user'), content: blocks(userBlock) }),
  z.strictObject({ role: z.literal('assistant'), content: blocks(assistantBlock) }),
  z.strictObject({ role: z.literal('system'), content: blocks(plainText) }),
]);

const customTool = z.strictObject({
  type: z.literal('custom').nullish(),
  name: z.string().regex(/^[\w-]{1,64}$/),
  description: z.string().optional(),
  input_schema: z.looseObject({ type: z.literal('object') }),
  input_examples: z.array(jsonObject).optional(),
  strict: z.boolean().optional(),
  eager_input_streaming: z.boolean().nullish(),
  cache_control: cacheControl,
});
const searchTool = z.strictObject({
  type: z.enum(['web_search_20250305', 'web_search_20260209', 'web_search_20260318']),
  name: z.literal('web_search'),
  max_uses: z.int().positive().nullish(),
  allowed_domains: z.array(z.string()).nullish(),
  blocked_domains: z.array(z.string()).nullish(),
  allowed_callers: z.array(z.string()).optional(),
  user_location: jsonObject.nullish(),
  response_inclusion: z.enum(['full', 'excluded']).optional(),
  cache_control: cacheControl,
});
const allOrNone = z.strictObject({ type: z.enum(['all', 'none']) });
const toolFilter = z.union([
  allOrNone,
  z.strictObject({
    type: z.enum(['only', 'except']),
    tools: z.array(z.strictObject({ type: z.literal('tool_reference'), name: z.string() })).min(1),
  }),
]);
const fetchTool = z.strictObject({
  type: z.literal('web_fetch_20250910'),
  name: z.literal('web_fetch'),
  max_uses: z.int().positive().nullish(),
  max_content_tokens: z.int().positive().nullish(),
  url_sources: z
    .strictObject({ user_input: allOrNone, client_tool_results: toolFilter, server_tool_results: toolFilter })
    .partial()
    .nullish(),
  cache_control: cacheControl,
});

// Strict throughout, so temperature, top_p and anything that is not modelled here is refused by name.
const schema = z.strictObject({
  model: z.string(),
  max_tokens: z.int().nonnegative(),
  messages: z.array(message).min(1).max(100_000),
  system: optionalBlocks(plainText),
  tools: z.array(z.discriminatedUnion('type', [customTool, searchTool, fetchTool])).default([]),
  tool_choice: z.looseObject({ type: z.enum(['auto', 'none', 'any', 'tool']) }).optional(),
  thinking: z
    .strictObject({
      type: z.enum(['adaptive', 'enabled', 'disabled', 'between_tools']),
      budget_tokens: z.int().optional(),
      display: z.enum(['summarized', 'omitted', 'updates']).nullish(),
      block_binding: z.strictObject({ prefix_mismatch_behavior: z.string().nullish() }).nullish(),
    })
    .optional(),
  output_config: z
    .strictObject({
      effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']).nullish(),
      format: z.strictObject({ type: z.literal('json_schema'), schema: jsonObject }).nullish(),
    })
    .optional(),
  cache_control: cacheControl,
  stream: z.boolean().optional(),
  stop_sequences: z.array(z.string()).optional(),
  metadata: jsonObject.optional(),
  service_tier: z.enum(['auto', 'standard_only']).optional(),
});

export type { MessageCreateParams as MessagesRequest } from '@anthropic-ai/sdk/resources/messages';

/** A request with its shorthands spelled out. */
export type Prompt = z.output<typeof schema>;
export type PromptBlock = z.output<typeof userBlock> | z.output<typeof assistantBlock>;

export interface PlacedBlock {
  role: Prompt['messages'][number]['role'];
  block: PromptBlock;
  path: string;
}

export function parseBody(body: Buffer): unknown {
  if (body.length > 32 * 2 ** 20) throw new Rejection('The request is larger than 32 MB.', undefined, 413);
  try {
    return JSON.parse(body.toString(), (_key, value) => {
      if (typeof value === 'string' && /\p{Surrogate}/u.test(value)) throw new Error('a string has a lone surrogate');
      return value;
    });
  } catch (error) {
    throw new Rejection(`The request body is not valid JSON: ${(error as Error).message}`);
  }
}

export function toPrompt(body: unknown): Prompt {
  const parsed = schema.safeParse(body);
  if (!parsed.success) {
    const describe = (issue: z.core.$ZodIssue) => `${issue.path.join('.') || 'body'}: ${issue.message}`;
    throw new Rejection(parsed.error.issues.slice(0, 3).map(describe).join('; '));
  }
  parsed.data.messages.forEach(({ content }, index) => {
    rejectIf(content.length === 0, `messages.${index}: all messages must have non-empty content`);
    const signed = content.findLastIndex(({ type }) => type === 'thinking');
    const blank = content.findIndex((block, at) => at > signed && block.type === 'text' && !block.text.trim());
    rejectIf(blank >= 0, `messages.${index}.content.${blank}: text content blocks must contain non-whitespace text`);
  });
  return parsed.data;
}

/** The conversation as one sequence, which is how adjacent messages of one role come to be merged. */
export function blocksOf(prompt: Prompt): PlacedBlock[] {
  return prompt.messages.flatMap(({ role, content }, message) =>
    content.map((block, index) => ({ role, block, path: `messages.${message}.content.${index}` })),
  );
}

const serverTool = (prompt: Prompt, name: string) =>
  prompt.tools.find((it) => !('input_schema' in it) && it.name === name);
export const searchToolOf = (prompt: Prompt) =>
  serverTool(prompt, 'web_search') as z.output<typeof searchTool> | undefined;
export const fetchToolOf = (prompt: Prompt) =>
  serverTool(prompt, 'web_fetch') as z.output<typeof fetchTool> | undefined;

export const isServerResult = <Block extends { type: string }>(
  block: Block | undefined,
): block is Block & { tool_use_id: string } =>
  block?.type === 'web_search_tool_result' || block?.type === 'web_fetch_tool_result';
