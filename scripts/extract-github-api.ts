// Cuts what the GitHub stand-in serves out of GitHub's published descriptions, which are too large to depend on.
//
//   npm install --prefix FOLDER @octokit/openapi @octokit/graphql-schema
//   npx tsx scripts/extract-github-api.ts FOLDER/node_modules/@octokit/{openapi,graphql-schema}
import { type DefinitionNode, Kind, parse, print, visit } from 'graphql';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const operations = `repos/get repos/get-collaborator-permission-level repos/get-combined-status-for-ref
  pulls/list pulls/create pulls/get pulls/update pulls/list-reviews pulls/merge pulls/merge-async
  pulls/get-merge-async-result issues/create-comment checks/list-for-ref actions/download-job-logs-for-workflow-run`;

/** The fields to keep of each object and interface. The inputs, enums and scalars that they name are kept whole. */
const fields: Record<string, string> = {
  Query: 'repository',
  Mutation: 'addPullRequestReviewThreadReply convertPullRequestToDraft markPullRequestReadyForReview',
  Repository: `pullRequest pullRequestTemplates mergeCommitAllowed squashMergeAllowed rebaseMergeAllowed
    viewerDefaultMergeMethod`,
  PullRequest: 'id isDraft isInMergeQueue reviewDecision reviewThreads comments',
  PullRequestTemplate: 'filename body',
  PullRequestReviewThreadConnection: 'nodes pageInfo',
  PullRequestReviewThread: 'id isResolved isOutdated path line comments',
  PullRequestReviewCommentConnection: 'nodes pageInfo',
  PullRequestReviewComment: 'id body url diffHunk state viewerDidAuthor author',
  IssueCommentConnection: 'nodes pageInfo',
  IssueComment: 'id body url viewerDidAuthor author',
  PageInfo: 'hasNextPage endCursor',
  Actor: 'login',
  User: 'login',
  Bot: 'login',
  AddPullRequestReviewThreadReplyPayload: 'comment',
  ConvertPullRequestToDraftPayload: 'pullRequest',
  MarkPullRequestReadyForReviewPayload: 'pullRequest',
};

const [openapiFolder, graphqlFolder] = process.argv.slice(2);
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
const write = (name: string, text: string) =>
  writeFileSync(join(__dirname, '../test/stand-ins/github/published', name), `${text.trim()}\n`);
const isListed = (list: string, name: string) => list.split(/\s+/).includes(name);

function extractRest() {
  const api = JSON.parse(read(openapiFolder, 'generated/api.github.com.json'));
  const schemas = {};
  const prose = /^(description|title|summary|examples?|externalDocs|tags|x-.*)$/;

  /** Drops the prose, puts shared parameters and replies in place, and collects the schemas that are named. */
  function copy(node, isNames = false) {
    if (Array.isArray(node)) return node.map((item) => copy(item));
    if (node === null || typeof node !== 'object') return node;
    if (node.$ref) {
      const [, , section, name] = node.$ref.split('/');
      if (section !== 'schemas') return copy(api.components[section][name]);
      if (!(name in schemas)) Object.assign((schemas[name] = {}), copy(api.components.schemas[name]));
      return { $ref: node.$ref };
    }
    const kept = Object.entries(node).filter(([key]) => isNames || !prose.test(key));
    return Object.fromEntries(kept.map(([key, value]) => [key, copy(value, !isNames && key === 'properties')]));
  }

  const kept = Object.entries<object>(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods)
      .filter(([, { operationId }]) => isListed(operations, operationId))
      .map(([method, operation]) => JSON.stringify({ method: method.toUpperCase(), path, ...copy(operation) })),
  );
  const named = Object.entries(schemas).map(([name, schema]) => `"${name}":${JSON.stringify(schema)}`);
  write('rest.json', `{"operations":[\n${kept.join(',\n')}\n],"components":{"schemas":{\n${named.join(',\n')}\n}}}`);
}

function extractGraphql() {
  const whole = visit(parse(read(graphqlFolder, 'schema.graphql')), {
    Directive: ({ name }) => (name.value === 'deprecated' ? undefined : null),
    StringValue: (_, key) => (key === 'description' ? null : undefined),
  });
  const kept = new Map<string, DefinitionNode>();

  function keep(name: string) {
    let type = whole.definitions.find((it) => 'name' in it && it.name?.value === name);
    if (!type || kept.has(name)) return;
    if (type.kind === Kind.OBJECT_TYPE_DEFINITION || type.kind === Kind.INTERFACE_TYPE_DEFINITION) {
      const interfaces = type.interfaces?.filter((it) => it.name.value in fields);
      type = { ...type, interfaces, fields: type.fields?.filter((it) => isListed(fields[name], it.name.value)) };
    }
    kept.set(name, type);
    visit(type, { NamedType: (it) => keep(it.name.value) });
  }
  Object.keys(fields).forEach(keep);
  write('schema.graphql', print({ kind: Kind.DOCUMENT, definitions: [...kept.values()] }));
}

function credit(file: string, folder: string, licence: string) {
  const { name, version } = JSON.parse(read(folder, 'package.json'));
  return `${file} is an extract of ${name} ${version}, under this licence:\n\n${read(folder, licence).trim()}`;
}

extractRest();
extractGraphql();
const credits = [credit('rest.json', openapiFolder, 'LICENSE'), credit('schema.graphql', graphqlFolder, 'LICENSE.md')];
write('LICENSE', credits.join('\n\n\n'));
