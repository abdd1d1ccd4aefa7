import fc from 'fast-check';
import assert from 'node:assert/strict';
import { acceptedSchema } from '../../../src/mcp/tools/schemas';
import { checkSchemas } from '../../stand-ins/anthropic/rules/schemas';

const send = (schema) => checkSchemas({ tools: [{ name: 'tool', input_schema: schema }] } as never);
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const [text, number] = [{ type: 'string' }, { type: 'number' }];

describe('An MCP tool’s schema', () => {
  const cases: Record<string, [object, object]> = {
    'items as a list': [
      object({ a: { items: [text, { type: 'float' }], additionalItems: false } }),
      object({ a: { prefixItems: [text, number], items: false } }),
    ],
    'types of its own': [
      object({ a: { type: 'any', description: 'Kept' }, b: { type: ['Int', 'null'] }, c: 'string' }),
      object({ a: { description: 'Kept' }, b: { type: ['integer', 'null'] }, c: text }),
    ],
    'required: true': [
      object({ a: { ...text, required: true }, required: { ...text, required: false } }),
      object({ a: text, required: text }, { required: ['a'] }),
    ],
    'boolean bounds': [
      object({ a: { minimum: 0, exclusiveMinimum: true, maximum: 9, exclusiveMaximum: false } }),
      object({ a: { exclusiveMinimum: 0, maximum: 9 } }),
    ],
    'invalid keywords, beside data that looks like a schema': [
      object({ a: { description: null, maxLength: '5', default: { type: 'any' } }, b: { $ref: '#/gone' } }),
      object({ a: { default: { type: 'any' } }, b: {} }),
    ],
    'a oneOf at the top': [
      {
        oneOf: [
          object({ id: text, at: text }, { required: ['id', 'at'] }),
          object({ id: number, url: text }, { required: ['id', 'url'] }),
        ],
      },
      object(
        { id: { anyOf: [text, number] }, at: text, url: text },
        { required: ['id'], description: 'Give one of these sets of arguments: (id, at) or (id, url).' },
      ),
    ],
    'an allOf of references at the top': [
      { allOf: [{ $ref: '#/$defs/A' }, { $ref: '#' }], $defs: { A: object({ a: text }, { required: ['a'] }) } },
      object({ a: text }, { required: ['a'], $defs: { A: object({ a: text }, { required: ['a'] }) } }),
    ],
  };
  for (const [name, [given, mended]] of Object.entries(cases)) {
    it(`is mended when it has ${name}`, () => {
      assert.throws(() => send(given));
      assert.deepEqual(acceptedSchema(given), mended);
      send(mended);
    });
  }

  it('is left as it is when it is valid', () => {
    const child = { anyOf: [{ $ref: '#/$defs/Node' }, { type: 'null' }], default: null };
    const schema = object({ child }, { required: ['child'], $defs: { Node: object({ child }) } });
    assert.deepEqual(acceptedSchema(schema), schema);
  });

  it('is one that the API takes, or is left out, whatever it holds', () => {
    const keyword = fc.constantFrom(
      ...'type items properties required oneOf allOf $ref $defs not enum exclusiveMinimum dependencies a'.split(' '),
    );
    const { schema } = fc.letrec((tie) => ({
      schema: fc.dictionary(keyword, tie('value'), { maxKeys: 4 }),
      value: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(true, null, 1, 'object', 'any', '#', '#/$defs/a'),
        tie('schema'),
        fc.array(tie('value'), { maxLength: 2 }),
      ),
    }));
    const property = fc.property(schema, (given) => send(acceptedSchema(given) ?? object({})));
    fc.assert(property, { seed: 13, numRuns: 1000 });
  });
});
