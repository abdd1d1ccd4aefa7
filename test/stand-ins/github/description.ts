import Ajv from 'ajv';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const readPublished = (name: string) => readFileSync(join(__dirname, 'published', name), 'utf8');

/** OpenAPI 3.0 lets `nullable` stand beside anything. JSON Schema wants a type, and null among an enum's values. */
const { operations, components } = JSON.parse(readPublished('rest.json'), (_, node) => {
  if (node?.nullable !== true) return node;
  const schema = { ...node, nullable: undefined };
  return { anyOf: [schema, { type: 'null' }], orNull: schema };
});

const options = { strict: false, validateFormats: false, inlineRefs: false, code: { optimize: false } };
const ajv = new Ajv({ ...options, validateSchema: false }).addSchema({ $id: 'api', components });
const coercing = new Ajv({ ...options, coerceTypes: true, useDefaults: true });
const validators = new Map<object, ReturnType<typeof ajv.compile>>();

function problemsIn(value: unknown, schema: object, by = ajv): string[] {
  if (!validators.has(schema)) {
    validators.set(schema, by.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"api#/'))));
  }
  const validate = validators.get(schema)!;
  return validate(value) ? [] : validate.errors!.map(({ instancePath, message }) => `${instancePath} ${message}`);
}

const resolve = (schema) => (schema.$ref ? components.schemas[schema.$ref.split('/').pop()] : schema);
const jsonOf = (message) => message?.content?.['application/json']?.schema;

/** Adds the fields that the description requires and the stand-in has no view on, such as a user's avatar. */
function completed(value, given) {
  const schema = resolve(given);
  if (schema.orNull) return value == null ? null : completed(value, schema.orNull);
  // Of several named shapes, the first is taken.
  const [first] = schema.oneOf ?? schema.anyOf ?? [];
  if (first?.$ref && !schema.type) return completed(value, first);
  if (schema.type === 'array') return (value ?? []).map((item) => completed(item, schema.items));
  if (schema.type === 'object' && value !== null) {
    const names = new Set([...(schema.required ?? []), ...Object.keys(value ?? {})]);
    const field = (name) => completed(value?.[name], schema.properties?.[name] ?? {});
    return Object.fromEntries([...names].map((name) => [name, field(name)]));
  }
  if (value !== undefined) return value;
  const formats = { uri: 'https://github.invalid/', 'date-time': '2026-01-01T00:00:00Z' };
  return schema.enum?.[0] ?? formats[schema.format] ?? { string: '', boolean: false }[schema.type] ?? 0;
}

const routes = operations.map((operation) => {
  const { operationId, method, path, parameters, requestBody, responses } = operation;
  const parametersSchema = {
    type: 'object',
    additionalProperties: false,
    properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, resolve(schema)])),
  };
  const body = jsonOf(requestBody);
  // GitHub ignores a field that it does not know. Here that is a mistake.
  const bodySchema = body && { ...(body.orNull ?? body), additionalProperties: false };

  return {
    name: operationId as string,
    method,
    pattern: new RegExp(`^${path.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`),
    /** Also gives the parameters their types and defaults. */
    requestProblems: (values: object, sent: unknown) => [
      ...problemsIn(values, parametersSchema, coercing),
      ...(bodySchema ? problemsIn(sent ?? {}, bodySchema) : sent ? ['It takes no body.'] : []),
    ],
    checkedReply(status: number, partial: unknown) {
      const schema = jsonOf(responses[status]);
      const reply = schema ? completed(partial, schema) : partial;
      // Any request can be refused for its token or its repository, which few operations say.
      const isKnown = status in responses || status === 403 || status === 404;
      return { reply, problems: schema ? problemsIn(reply, schema) : isKnown ? [] : [`It never answers ${status}.`] };
    },
  };
});

/** The published operation that a request is for, with the values in its path. */
export function findOperation(method: string, path: string) {
  const route = routes.find((it) => it.method === method && it.pattern.test(path));
  const inPath = Object.entries<string>(route?.pattern.exec(path).groups ?? {});
  return route && { ...route, values: Object.fromEntries(inPath.map(([key, it]) => [key, decodeURIComponent(it)])) };
}
