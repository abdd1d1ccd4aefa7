import * as z from 'zod';
import type { Endpoint } from '../../base/connections/endpoint';
import { EFFORTS } from '../../base/limits';
import { type Client, createClient } from './client';
import { toFailure } from './failures';

const TIMEOUT_MS = 15_000;

const support = z.object({ supported: z.boolean() });

const modelSchema = z.object({
  id: z.string(),
  display_name: z.string().optional(),
  lifecycle: z.string().optional(),
  max_input_tokens: z.number().nullish(),
  max_tokens: z.number().nullish(),
  capabilities: z
    .object({
      thinking: z.object({ types: z.object({ adaptive: support }) }),
      effort: z.record(z.string(), z.unknown()).nullish(),
    })
    .nullish()
    .catch(null),
});

export const factsSchema = z.object({
  id: z.string(),
  name: z.string(),
  deprecated: z.boolean(),
  contextWindow: z.number(),
  maxOutput: z.number(),
  adaptiveThinking: z.boolean(),
  efforts: z.array(z.enum(EFFORTS)),
});
export type ModelFacts = z.infer<typeof factsSchema>;

// These think by default, and show nothing of it unless asked.
const ADAPTIVE_MODELS = ['claude-sonnet-5-6', 'claude-opus-5-6', 'claude-fable-5-2', 'claude-haiku-5-5'];

/** What the server did not say is filled in cautiously. */
function factsOf(model: z.infer<typeof modelSchema>): ModelFacts {
  const effort = model.capabilities?.effort;
  return {
    id: model.id,
    name: model.display_name ?? model.id,
    deprecated: model.lifecycle === 'deprecated',
    contextWindow: model.max_input_tokens ?? 200_000,
    maxOutput: model.max_tokens ?? 32_000,
    adaptiveThinking: model.capabilities?.thinking.types.adaptive.supported ?? ADAPTIVE_MODELS.includes(model.id),
    efforts: EFFORTS.filter((level) =>
      effort ? support.safeParse(effort[level]).data?.supported : ADAPTIVE_MODELS.includes(model.id),
    ),
  };
}

export const assumedFacts = (id: string): ModelFacts => factsOf({ id });

export async function lookUpModel(client: Client, id: string): Promise<ModelFacts> {
  return factsOf(modelSchema.parse(await client.models.retrieve(id, {}, { timeout: TIMEOUT_MS })));
}

/** Lists the models, newest first, or none on a server without the Models API. It is free, so it also tests a key. */
export async function listModels(endpoint: Endpoint): Promise<ModelFacts[]> {
  const client = await createClient(endpoint);
  const models: ModelFacts[] = [];
  try {
    for await (const model of client.models.list({ limit: 100 }, { timeout: TIMEOUT_MS })) {
      models.push(factsOf(modelSchema.parse(model)));
    }
  } catch (error) {
    const failure = await toFailure(error);
    if (failure.info.kind !== 'not_found') throw failure;
  }
  return models;
}
