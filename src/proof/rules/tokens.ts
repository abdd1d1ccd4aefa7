import { matchAnywhere } from '../../base/globs';

// One scanner for all languages. It knows only how each writes its comments and strings.

export interface Token {
  kind: 'comment' | 'directive' | 'string' | 'other';
  text: string;
  start: number;
  end: number;
  /** Counts from 1. */
  line: number;
  /** Only for the first token of a line. */
  indent?: number;
}

export interface Syntax {
  /** What makes a block. With `lines` it is indentation too, and only white space parts words. */
  blocks: 'braces' | 'indentation' | 'lines';
  pattern: RegExp;
}

const SLASHES = /\/\/.*|\/\*[^]*?\*\//;
const HASH = /#.*/;
const HASH_WORD = /(?<!\S)#.*/;
const QUOTES = /"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'/;
const LONG_QUOTES = /"(?:\\[^]|[^"\\])*"/;
const TRIPLE_QUOTES = /"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''/;
const TEMPLATE = /`(?:\\[^]|\$\{(?:[^{}`]|`[^`]*`|\{[^{}]*\})*\}|[^`\\])*`/;
const REGEXP = /\/(?<=(?:[(,=:[!&|?{;~]|=>|\breturn)\s{0,40}\/)(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\/[a-z]*/;
const HERE_DOCUMENT = /<<[-~<]?['"]?(?<end>[A-Z_]{2,})\b[^]*?\n\s*\k<end>\b/;
const RUST_STRINGS = /b?r(?<hashes>#*)"[^]*?"\k<hashes>|'(?:\\.[^']{0,8}|[^'\\]{1,2})'/;
const WORDS = /\d[\w]*(?:\.\d\w*)?|[\w$\u00c0-\u1fff\u3040-\ud7ff]+|[=!]==?|[<>:+*/-]=|[=-]>|&&|\|\||::|\.\.\.|\S/;
const SPACED_WORDS = /[^\s"'{};<>]+|\S/;
/** Comments that a compiler or a runner obeys. Go's examples keep their expected output in one. */
const DIRECTIVES =
  /^#!.*|\/\/(?:go:| ?\+build |export |\/ <reference).*|\/\/ *(?:Unordered o|O)utput:.*(?:\n\s*\/\/.*)*(?=\s*\})|# *(?:frozen_string_literal:|syntax=|-\*- ).*|\/\*[*\s]*@(?:jsx|jest-|vitest-)[^]*?\*\/|\/\/ *@(?:jsx|vitest-).*/;

function syntax(blocks: Syntax['blocks'], comments: RegExp[], strings: RegExp[]): Syntax {
  const any = (parts: RegExp[]): string => parts.map(({ source }) => source).join('|') || '(?!)';
  const other = blocks === 'lines' ? SPACED_WORDS : WORDS;
  const pattern = `(?<directive>${DIRECTIVES.source})|(?<comment>${any(comments)})|(?<string>${any(strings)})|${other.source}`;
  return { blocks, pattern: new RegExp(pattern, 'g') };
}

const SYNTAXES: [endings: string, syntax: Syntax][] = [
  ['js jsx mjs cjs ts tsx mts cts', syntax('braces', [SLASHES], [QUOTES, TEMPLATE, REGEXP])],
  ['go', syntax('braces', [SLASHES], [QUOTES, /`[^`]*`/])],
  ['rs', syntax('braces', [SLASHES], [LONG_QUOTES, RUST_STRINGS])],
  [
    'java kt kts scala groovy gradle cs swift dart c h cc cpp hpp m zig proto json jsonc json5',
    syntax('braces', [SLASHES], [TRIPLE_QUOTES, /@"(?:""|[^"])*"/, QUOTES]),
  ],
  ['php', syntax('braces', [SLASHES, /#(?!\[).*/], [HERE_DOCUMENT, LONG_QUOTES, QUOTES])],
  ['py pyi', syntax('indentation', [HASH], [TRIPLE_QUOTES, QUOTES])],
  [
    'rb rake gemspec ex exs rakefile gemfile',
    syntax('indentation', [/#(?!\{).*/, /(?<=^|\n)=begin[^]*?\n=end/], [HERE_DOCUMENT, TRIPLE_QUOTES, QUOTES, REGEXP]),
  ],
  [
    'sh bash zsh bats yml yaml toml ini cfg mk makefile dockerfile justfile gitignore pl r',
    syntax('lines', [HASH_WORD], [HERE_DOCUMENT, TRIPLE_QUOTES, QUOTES]),
  ],
  ['css scss less', syntax('lines', [/\/\*[^]*?\*\//, /(?<!\S)\/\/.*/], [QUOTES])],
  ['sql lua hs', syntax('lines', [/--.*/, /\/\*[^]*?\*\//], [QUOTES])],
  ['html htm xml svg csproj', syntax('lines', [/<!--[^]*?-->/], [])],
  ['vue svelte astro', syntax('lines', [/<!--[^]*?-->/, /(?<!\S)(?:\/\/.*|\/\*[^]*?\*\/)/], [QUOTES, TEMPLATE])],
];

const MOST_CHARACTERS = 500_000;
const isGenerated = matchAnywhere(['{*-lock.json,*-lock.yaml,*.min.js}']);

export const endingOf = (path: string): string => path.slice(path.search(/[^./]*$/)).toLowerCase();

/** Undefined for what can only be compared as it stands: data, and binary or very large files. */
export function syntaxOf(path: string, text: string): Syntax | undefined {
  if (text.length > MOST_CHARACTERS || text.includes('\0') || isGenerated(path)) return undefined;
  const program = /^#!(?!\[).*\b(node|python|ruby|bash|sh)/.exec(text)?.[1] ?? '';
  const endings = [{ node: 'js', python: 'py', ruby: 'rb' }[program] ?? program, endingOf(path)];
  return endings.map((ending) => SYNTAXES.find(([all]) => all.split(' ').includes(ending))).find(Boolean)?.[1];
}

export function scan(text: string, { pattern }: Syntax): Token[] {
  const tokens: Token[] = [];
  let line = 1;
  let lineStart = 0;
  let nextBreak = text.indexOf('\n');
  for (const { 0: found, index: start, groups = {} } of text.matchAll(pattern)) {
    for (; nextBreak >= 0 && nextBreak < start; nextBreak = text.indexOf('\n', lineStart)) {
      line++;
      lineStart = nextBreak + 1;
    }
    const kind = groups.directive ? 'directive' : groups.comment ? 'comment' : groups.string ? 'string' : 'other';
    const indent = (tokens.at(-1)?.end ?? 0) <= lineStart ? start - lineStart : undefined;
    tokens.push({ kind, text: found, start, end: start + found.length, line, indent });
  }
  return tokens;
}
