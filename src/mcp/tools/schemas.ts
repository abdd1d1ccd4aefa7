import { Ajv2020 } from 'ajv/dist/2020.js';

// Load this file with import(): it brings ajv.
//
// The API takes only JSON Schema 2020-12, with an object at the top. Servers write older drafts and dialects of their
// own. What has a modern form is translated, and any other invalid keyword is dropped. That is safe, since the
// server still checks what it is sent.

type Schema = Record<string, unknown>;

const MAX_DEPTH = 40;
const PROPERTY_NAME = /^[\w.-]{1,64}$/;
const COMBINATIONS = ['allOf', 'anyOf', 'oneOf'];
const HOLDS_LIST = [...COMBINATIONS, 'prefixItems'];
const HOLDS_MAP = ['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions'];
const HOLDS_ONE = /^(?:items|contains|not|if|then|else|propertyNames|(?:additional|unevaluated)(?:Items|Properties))$/;
const TYPES = Object.entries({
  string: /^(?:str|string|text)$/i,
  integer: /^(?:int|integer|long)$/i,
  number: /^(?:number|float|double)$/i,
  boolean: /^bool(?:ean)?$/i,
  array: /^(?:array|list)$/i,
  object: /^(?:object|dict|map)$/i,
  null: /^(?:null|none)$/i,
});

const ajv = new Ajv2020();
const isValid = (schema: Schema): boolean => ajv.validateSchema(schema) === true;
const isObject = (value: unknown): value is Schema => typeof value === 'object' && !!value && !Array.isArray(value);
const objectOf = (value: unknown): Schema => (isObject(value) ? value : {});
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const mapValues = (object: Schema, change: (value: unknown, key: string) => unknown): Schema =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

/** The schema in a form that the API takes, or undefined if it describes no arguments that the model could give. */
export function acceptedSchema(given: unknown): (Schema & { type: 'object' }) | undefined {
  const root = given ?? {};
  if (!isObject(root) || !isObject(root.properties ?? {})) return undefined;
  const mended = mend(root, 0);
  if (![mended.type ?? 'object'].flat().includes('object')) return undefined;
  const schema = { ...flattened(mended, mended, new Set()), type: 'object' as const };
  const text = JSON.stringify(schema, (key, value: unknown) => {
    if (typeof value !== 'string') return value;
    return key === '$ref' && target(schema, value) === undefined ? undefined : value.toWellFormed();
  });
  const result = JSON.parse(text) as typeof schema & Schema;
  const hasUsableNames = Object.keys(objectOf(result.properties)).every((name) => PROPERTY_NAME.test(name));
  return hasUsableNames && isValid(result) ? result : undefined;
}

function mend(given: Schema, depth: number): Schema {
  function inner(value: unknown): unknown {
    if (typeof value === 'boolean') return value;
    return depth < MAX_DEPTH ? mend(typeof value === 'string' ? { type: value } : objectOf(value), depth + 1) : {};
  }
  const schema = mapValues(modernised(given), (value, keyword) => {
    if (HOLDS_LIST.includes(keyword) && Array.isArray(value)) return value.map(inner);
    if (HOLDS_MAP.includes(keyword) && isObject(value)) return mapValues(value, inner);
    return HOLDS_ONE.test(keyword) && value !== null && value !== undefined ? inner(value) : value;
  });
  return Object.fromEntries(
    Object.entries(schema).filter(([keyword, value]) => value !== undefined && isValid({ [keyword]: value })),
  );
}

/** One level of a schema, with the keywords of drafts 3 to 7 as 2020-12 has them. */
function modernised(given: Schema): Schema {
  const schema: Schema = { ...given, $schema: undefined, $id: undefined, id: undefined };
  if (Array.isArray(given.items)) {
    Object.assign(schema, { prefixItems: given.items, items: given.additionalItems, additionalItems: undefined });
  }
  for (const [exclusive, bound] of Object.entries({ exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' })) {
    if (given[exclusive] === true) Object.assign(schema, { [exclusive]: given[bound], [bound]: undefined });
  }

  // A type such as "any" has no name, so neither has a list that includes it.
  const types = [given.type]
    .flat()
    .map((type) => TYPES.find(([, names]) => typeof type === 'string' && names.test(type))?.[0]);
  schema.type = types.includes(undefined) ? undefined : Array.isArray(given.type) ? [...new Set(types)] : types[0];

  const marked = Object.entries(objectOf(given.properties)).filter(([, it]) => objectOf(it).required === true);
  const listed = [given.required].flat().filter((name) => typeof name === 'string');
  const required = [...new Set([...listed, ...marked.map(([name]) => name)])];
  return { ...schema, required: required.length > 0 ? required : undefined };
}

/** What a reference within the schema points at. */
function target(root: Schema, reference: string): unknown {
  const [start, ...steps] = reference.replaceAll('%24', '$').split('/');
  return steps.reduce<unknown>(
    (at, step) => (Array.isArray(at) ? at[Number(step)] : objectOf(at)[step.replace(/~1/g, '/').replace(/~0/g, '~')]),
    start === '#' ? root : undefined,
  );
}

/** One object with the properties of all its branches, since the API takes no combination at the top. */
function flattened(schema: Schema, root: Schema, seen: Set<unknown>): Schema {
  const own = Object.fromEntries(Object.entries(schema).filter(([key]) => ![...COMBINATIONS, '$ref'].includes(key)));
  const branches = (list: unknown[]): Schema[] =>
    list
      .filter(isObject)
      .filter((branch) => !seen.has(branch) && seen.add(branch))
      .map((branch) => flattened(branch, root, seen));
  const referred = typeof schema.$ref === 'string' ? [target(root, schema.$ref)] : [];
  const all = [own, ...branches([...referred, ...listOf(schema.allOf)])];
  const choices = branches([...listOf(schema.anyOf), ...listOf(schema.oneOf)]);
  if (all.length + choices.length === 1) return own;

  const forms = new Map<string, Map<string, unknown>>();
  for (const [name, form] of [...all, ...choices].flatMap((it) => Object.entries(objectOf(it.properties)))) {
    forms.set(name, (forms.get(name) ?? new Map<string, unknown>()).set(JSON.stringify(form), form));
  }
  const properties = [...forms].map(([name, each]) => {
    const distinct = [...each.values()];
    return [name, distinct.length > 1 ? { anyOf: distinct } : distinct[0]] as const;
  });
  const requires = (name: string) => (it: Schema) => listOf(it.required).includes(name);
  const required = [...forms.keys()].filter(
    (name) => all.some(requires(name)) || (choices.length > 0 && choices.every(requires(name))),
  );
  const sets = new Set(choices.map((it) => `(${listOf(it.required).join(', ')})`));
  const hint = sets.size > 1 && `Give one of these sets of arguments: ${[...sets].join(' or ')}.`;
  return {
    ...own,
    ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
    ...(required.length > 0 && { required }),
    ...(hint && { description: [own.description, hint].filter((it) => typeof it === 'string').join(' ') }),
  };
}
