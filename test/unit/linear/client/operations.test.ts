import { getNamedType, isInputObjectType, parse, TypeInfo, validate, visit, visitWithTypeInfo } from 'graphql';
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { agentOperations } from '../../../../src/linear/client/agent-sessions';
import { linkOperations } from '../../../../src/linear/client/links';
import { operations } from '../../../../src/linear/client/operations';
import { createLabels, createRelations, projectOperations } from '../../../../src/linear/client/project-operations';
import { uploadOperations } from '../../../../src/linear/client/uploads';
import { complexityOf, publishedSchema } from '../../../stand-ins/linear/checks';
import { schema } from '../../../stand-ins/linear/schema';

const all = {
  ...operations,
  ...projectOperations,
  ...uploadOperations,
  ...linkOperations,
  ...agentOperations,
  createLabels: createLabels(1),
  createRelations: createRelations(1),
};
const documents = Object.entries(all).map(([name, { query }]) => ({ name, document: parse(query) }));

/** The fields of each type in the installed SDK's declarations, which follow Linear's current schema. */
function sdkTypes() {
  const folder = join(__dirname, '../../../../node_modules/@linear/sdk/dist');
  const file = readdirSync(folder).find((name) => /^index-.*\.d\.mts$/.test(name))!;
  const declarations = readFileSync(join(folder, file), 'utf8').matchAll(/^type (\w+)[$\d]* = .*\{\n([^]*?)^\};/gm);
  return new Map([...declarations].map(([, name, body]) => [name.toLowerCase(), body]));
}

describe('What the product says to Linear', () => {
  it('is valid against Linear’s published schema', function () {
    this.timeout(30_000);
    const published = publishedSchema();
    if (!published) return this.skip();
    for (const { name, document } of documents) assert.deepEqual(validate(published, document).map(String), [], name);
  });

  it('stays under the price limit of one query', () => {
    for (const { name, document } of documents) {
      const first = name === 'issues' ? 250 : 50;
      const file = { contentType: '', filename: '', size: 1 };
      const price = complexityOf(document, {
        ...file,
        first,
        id: '',
        term: '',
        issueId: '',
        url: '',
        branch: '',
        filter: {},
        input: {},
        input0: {},
      });
      assert.ok(price > 1 && price < 10_000, `${name} costs ${price}`);
    }
  });

  it('uses only fields, arguments and inputs that the installed SDK still has', () => {
    const used = new Set<string>();
    for (const { document } of documents) {
      const info = new TypeInfo(schema);
      const place = () => `${info.getParentType()}${info.getFieldDef()!.name}Args`;
      const visitor = visitWithTypeInfo(info, {
        Field: ({ name }) => void used.add(`${info.getParentType()}.${name.value}`),
        Argument: ({ name }) => void used.add(`${place()}.${name.value}`),
      });
      visit(document, visitor);
    }
    // The stand-in refuses any input that it does not declare, so its inputs cover all that is sent.
    for (const type of Object.values(schema.getTypeMap()).filter(isInputObjectType)) {
      for (const field of Object.keys(type.getFields())) used.add(`${getNamedType(type)}.${field}`);
    }

    const types = sdkTypes();
    const isCurrent = (path: string) => {
      const [type, field] = path.split('.');
      const declaration = new RegExp(`(/\\*\\*(?:(?!\\*/)[^])*\\*/\\s*)?^  ${field}\\??:`, 'm');
      const found = declaration.exec(types.get(type.toLowerCase()) ?? '');
      return found !== null && !found[0].includes('@deprecated');
    };
    assert.ok(used.has('Issue.branchName') && !isCurrent('Issue.colour') && !isCurrent('Project.state'));
    assert.deepEqual(
      [...used].filter((path) => !isCurrent(path)),
      [],
    );
  });
});
