import { join } from 'node:path';
import type { Node, Parser } from 'web-tree-sitter';
import type { Invocation } from './types';

const GROUPS = new Set(['program', 'list', 'pipeline', 'subshell', 'negated_command', 'redirected_statement']);
const SUBSTITUTIONS = new Set(['command_substitution', 'process_substitution']);
const OPERATORS = [';', '&', '&&', '||', '|', '|&', '!', '(', ')', '$(', '<(', '`'];
const HARMLESS_REDIRECT = /^([12]?>&[12]|([12&]?>>?|<) ?\/dev\/null)$/;

class Unreadable extends Error {}

let parser: Promise<Parser> | undefined;

async function loadParser(folder: string): Promise<Parser> {
  const { Language, Parser } = await import('web-tree-sitter');
  await Parser.init({ locateFile: () => join(folder, 'web-tree-sitter.wasm') });
  return new Parser().setLanguage(await Language.load(join(folder, 'tree-sitter-bash.wasm')));
}

/**
 * Lists the calls in a command. Only syntax that is named here is understood, since the grammar and bash disagree in
 * the corners: anything else, such as a loop, a here-document or a redirect to a file, gives undefined.
 */
export async function parseBash(command: string, wasmFolder: string): Promise<Invocation[] | undefined> {
  const tree = (await (parser ??= loadParser(wasmFolder))).parse(command);
  if (!tree) return undefined;
  try {
    const { rootNode } = tree;
    expect(!rootNode.hasError && /^[ \t\n]*$/.test(command.slice(0, rootNode.startIndex)));
    const calls: Invocation[] = [];
    readStatement(rootNode, calls);
    return calls.length > 0 ? calls : undefined;
  } catch (error) {
    if (error instanceof Unreadable || error instanceof RangeError) return undefined;
    throw error;
  } finally {
    tree.delete();
  }
}

/** The calls anywhere in a command, in loops and here-documents too. A word that is not plain is undefined. */
export async function likelyCallsIn(command: string, wasmFolder: string): Promise<Invocation[]> {
  const tree = (await (parser ??= loadParser(wasmFolder))).parse(command);
  const calls = tree?.rootNode
    .descendantsOfType('command')
    .map(({ namedChildren }) =>
      namedChildren.map(({ type, text }) =>
        type === 'variable_assignment' || !/[$`*?{]/.test(text) ? text.replace(/["'\\]/g, '') : undefined,
      ),
    );
  tree?.delete();
  return calls ?? [];
}

function expect(condition: boolean): asserts condition {
  if (!condition) throw new Unreadable();
}

/** The grammar skips some text as blank that bash does not, so what lies between the children is checked too. */
function childrenOf(node: Node, gap: RegExp, punctuation: string[] = []): Node[] {
  const { children, text, startIndex } = node;
  let from = 0;
  for (const child of children) {
    expect(gap.test(text.slice(from, child.startIndex - startIndex)));
    from = child.endIndex - startIndex;
  }
  expect(/^[ \t\n]*$/.test(text.slice(from)));
  return children.filter(({ isNamed, type }) => isNamed || !punctuation.includes(type));
}

const BETWEEN_STATEMENTS = /^([ \t\n]|(?<=[ \t])\\\n)*$/;
const BETWEEN_WORDS = /^[ \t]([ \t]|\\\n)*$|^$/;

function readStatement(node: Node, calls: Invocation[]): void {
  if (node.type === 'comment') {
    const { text, startIndex } = node.tree.rootNode;
    return expect(/^\s?$/.test(text.charAt(node.startIndex - startIndex - 1)));
  }
  if (node.type === 'file_redirect') return expect(HARMLESS_REDIRECT.test(node.text));
  if (node.type === 'command') return readCall(node, calls);
  expect(GROUPS.has(node.type) || SUBSTITUTIONS.has(node.type));
  // Bash reads the inside of backticks twice, and ends them even within quotes or a comment.
  expect(!node.text.startsWith('`') || /^`[^\\`#'"]*`$/.test(node.text));
  for (const child of childrenOf(node, BETWEEN_STATEMENTS, OPERATORS)) readStatement(child, calls);
}

function readCall(node: Node, calls: Invocation[]): void {
  const call: Invocation = [];
  calls.push(call);
  let previousEnd = -1;
  for (const child of childrenOf(node, BETWEEN_WORDS)) {
    expect(child.startIndex > previousEnd);
    previousEnd = child.endIndex;
    if (child.type === 'file_redirect') readStatement(child, calls);
    else call.push(readWord(child, calls));
  }
}

function readWord(node: Node, calls: Invocation[]): string | undefined {
  const { text } = node;
  switch (node.type) {
    case 'word':
    case 'number':
    case 'variable_name':
      expect(node.childCount === 0 && !/[\s\\$`'"<>()|&;]/.test(text));
      return /[*?[\]{}]|^~/.test(text) ? undefined : text;
    case 'raw_string':
      return text.slice(1, -1);
    case 'string':
      return readQuoted(node, calls);
    case 'simple_expansion':
    case 'expansion':
      expect(/^\$(\w+|\?|\{\w+\})$/.test(text));
      return undefined;
    case 'command_name':
    case 'concatenation':
    case 'variable_assignment': {
      const isAssignment = node.type === 'variable_assignment';
      const parts = childrenOf(node, /^$/, isAssignment ? ['='] : []).map((part) => readWord(part, calls));
      if (parts.includes(undefined)) return undefined;
      if (isAssignment) return `${text.slice(0, text.indexOf('=') + 1)}${parts.slice(1).join('')}`;
      // A quoted "CI=1" is a program's name, and must not pass for a variable.
      expect(node.type !== 'command_name' || !parts.join('').includes('='));
      return parts.join('');
    }
    default:
      expect(SUBSTITUTIONS.has(node.type));
      readStatement(node, calls);
      return undefined;
  }
}

function readQuoted(node: Node, calls: Invocation[]): string | undefined {
  const expansions = node.namedChildren.filter(({ type }) => type !== 'string_content');
  let from = 1;
  let literal = '';
  for (const part of expansions) {
    readWord(part, calls);
    literal += `${node.text.slice(from, part.startIndex - node.startIndex)} `;
    from = part.endIndex - node.startIndex;
  }
  literal += node.text.slice(from, -1);
  // What is left must hold nothing that bash would still expand.
  expect(!/[`"]|\$[^\s|)/]|\\$/.test(literal.replace(/\\[^\n]/g, '_')) && !literal.includes('\\\n'));
  return expansions.length > 0 ? undefined : literal.replace(/\\([$`"\\])/g, '$1');
}
