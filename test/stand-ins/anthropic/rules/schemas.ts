import { Ajv2020 } from 'ajv/dist/2020.js';
import { rejectIf } from '../errors';
import type { Prompt } from '../request';

interface Schema {
  type?: string | string[];
  properties?: Record<string, Schema>;
  $defs?: Record<string, Schema>;
  definitions?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: unknown;
  items?: Schema;
  minItems?: number;
  anyOf?: Schema[];
  allOf?: Schema[];
  $ref?: string;
}

const keywords = new Set([
  ...['type', 'properties', 'required', 'additionalProperties', 'items', 'minItems', 'enum', 'const', 'format'],
  ...['pattern', 'anyOf', 'allOf', '$ref', '$defs', 'definitions', '$schema', 'title', 'description', 'default'],
]);

/** Checks a schema that the API must enforce, and returns all its parameters, nested ones too. */
function checkSchema(root: Schema, rootPath: string) {
  const parameters: { optional: boolean; union: boolean }[] = [];

  function visit(schema: Schema, path: string, references: string[]) {
    const unsupported = Object.keys(schema).find((keyword) => !keywords.has(keyword));
    rejectIf(unsupported, `${path}: "${unsupported}" is not supported in a strict schema`);
    rejectIf((schema.minItems ?? 0) > 1, `${path}: "minItems" above 1 is not supported in a strict schema`);
    rejectIf(
      [schema.type].flat().includes('object') && schema.additionalProperties !== false,
      `${path}: "additionalProperties" must be false in a strict schema`,
    );
    if (schema.$ref) {
      rejectIf(references.includes(schema.$ref), `${path}: a strict schema cannot be recursive`);
      const name = /^#\/(?:\$defs|definitions)\/(.+)/.exec(schema.$ref)?.[1] ?? '';
      const target = (root.$defs ?? root.definitions)?.[name];
      rejectIf(!target, `${path}: "$ref" must point into the same schema`);
      visit(target!, path, [...references, schema.$ref]);
    }
    for (const [name, property] of Object.entries(schema.properties ?? {})) {
      const union = Array.isArray(property.type) || property.anyOf !== undefined;
      parameters.push({ optional: !schema.required?.includes(name), union });
      visit(property, `${path}.${name}`, references);
    }
    for (const inner of [schema.items ?? [], schema.anyOf ?? [], schema.allOf ?? []].flat()) {
      visit(inner, path, references);
    }
  }

  visit(root, rootPath, ['#']);
  return parameters;
}

const ajv = new Ajv2020();

/** Holds for every tool, strict or not. */
function checkInputSchema(schema: Record<string, unknown>, path: string) {
  rejectIf(
    ['oneOf', 'allOf', 'anyOf'].some((keyword) => keyword in schema),
    `${path}: input_schema does not support oneOf, allOf, or anyOf at the top level`,
  );
  rejectIf(
    !ajv.validate('https://json-schema.org/draft/2020-12/schema', schema),
    `${path}: JSON schema is invalid. It must match JSON Schema draft 2020-12`,
  );
  rejectIf(
    Object.keys(schema.properties ?? {}).some((name) => !/^[\w.-]{1,64}$/.test(name)),
    `${path}.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'`,
  );
}

export function checkSchemas({ tools, output_config }: Prompt) {
  for (const [index, tool] of tools.entries()) {
    if ('input_schema' in tool) checkInputSchema(tool.input_schema, `tools.${index}.custom.input_schema`);
  }
  const schemas = tools.flatMap((tool, index) =>
    'input_schema' in tool && tool.strict ? [checkSchema(tool.input_schema, `tools.${index}.input_schema`)] : [],
  );
  rejectIf(schemas.length > 20, 'tools: at most 20 tools may be strict');
  if (output_config?.format) schemas.push(checkSchema(output_config.format.schema, 'output_config.format.schema'));

  const parameters = schemas.flat();
  rejectIf(parameters.filter((p) => p.optional).length > 24, 'Strict schemas allow at most 24 optional parameters');
  rejectIf(parameters.filter((p) => p.union).length > 16, 'Strict schemas allow at most 16 union-typed parameters');
}
