import * as graphql from 'graphql';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isConnection } from './resolvers';
import { schema } from './schema';

let published: graphql.GraphQLSchema | undefined;

/** Linear's published schema, where THROUGHLINE_REFERENCE_DIR says that there is a copy. */
export function publishedSchema(): graphql.GraphQLSchema | undefined {
  const folder = process.env.THROUGHLINE_REFERENCE_DIR;
  if (!folder) return undefined;
  const source = () => readFileSync(join(folder, 'linear', 'schema.graphql'), 'utf8');
  return (published ??= graphql.buildSchema(source(), { assumeValid: true, noLocation: true }));
}

function validate(query: string) {
  const document = graphql.parse(query);
  const definitions = graphql.getOperationAST(document)?.variableDefinitions ?? [];
  const schemas = [publishedSchema() ?? [], schema].flat();
  const verdicts = schemas.map((against) => ({ against, errors: graphql.validate(against, document) }));

  /** What is wrong with the operation or its variables, by the stand-in's schema and by the published one. */
  const problemsWith = (variables: Record<string, unknown>) =>
    verdicts.flatMap(({ against, errors }) => {
      const all = errors.length ? errors : (graphql.getVariableValues(against, definitions, variables).errors ?? []);
      return all.map((error) => error.message);
    });
  return { document, problemsWith };
}

const queries = new Map<string, ReturnType<typeof validate>>();

/** Validating is slow, and the same few queries come thousands of times. */
export function readQuery(query: string) {
  if (!queries.has(query)) queries.set(query, validate(query));
  return queries.get(query)!;
}

/** Linear's price for a query: 0.1 a field and 1 an object, times the page size inside a connection. */
export function complexityOf(document: graphql.DocumentNode, variables: Record<string, unknown>): number {
  const operation = graphql.getOperationAST(document)!;
  const fragments = document.definitions.filter((node) => node.kind === graphql.Kind.FRAGMENT_DEFINITION);

  function price(selections: graphql.SelectionSetNode, type: graphql.GraphQLObjectType, pageSize: number): number {
    let total = 0;
    for (const node of selections.selections) {
      if (node.kind === graphql.Kind.FIELD) {
        total += node.selectionSet ? priceObject(node, type) * (node.name.value === 'nodes' ? pageSize : 1) : 0.1;
      } else {
        const fragment = 'name' in node ? fragments.find(({ name }) => name.value === node.name.value)! : node;
        total += price(fragment.selectionSet, type, pageSize);
      }
    }
    return total;
  }

  function priceObject(node: graphql.FieldNode, parent: graphql.GraphQLObjectType): number {
    const field = parent.getFields()[node.name.value];
    const type = graphql.getNamedType(field.type) as graphql.GraphQLObjectType;
    const { first = 50 } = graphql.getArgumentValues(field, node, variables);
    return (isConnection(type.name) ? 0 : 1) + price(node.selectionSet!, type, Number(first));
  }

  return Math.ceil(price(operation.selectionSet, schema.getRootType(operation.operation)!, 1));
}
