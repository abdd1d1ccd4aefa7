export const paragraphs = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join('\n\n');

const WORD = /`?([\p{L}\p{N}_~@./](?:[\p{L}\p{N}_~@./\\:%+=?&#-]*[\p{L}\p{N}_/])?)`?/gu;
const FILE_OR_ADDRESS = /[\p{L}\p{N}_]\.\p{L}{2}|:\/\//u;
// Such as Node.js, which is no address either.
const PRODUCT = /^[A-Z][a-z]+\.js$/;

/**
 * For text from the model, a page, an issue or a command, which must not become a link, an image or a mention. Linear
 * takes README.md for a web address, so file names and addresses go in code spans.
 */
export function escapeMarkdown(text: string): string {
  let escaped = '';
  let end = 0;
  for (const { 0: whole, 1: word = '', index } of text.matchAll(WORD)) {
    if (!FILE_OR_ADDRESS.test(word) || PRODUCT.test(word)) continue;
    // Two code spans that touch would read as one.
    escaped += `${escapeLinkText(text.slice(end, index)) || (end ? ' ' : '')}${codeSpan(word)}`;
    end = index + whole.length;
  }
  return escaped + escapeLinkText(text.slice(end));
}

/** For the words of a link, in which Linear looks for no address. */
export function escapeLinkText(text: string): string {
  return text.replace(/[\\`*_[\]<>~|@#]|&(?=#?\w+;)/g, '\\$&');
}

const backticksAround = (code: string, least: number): string =>
  '`'.repeat((code.match(/`+/g) ?? []).reduce((count, run) => Math.max(count, run.length + 1), least));

/** Code within a line, which no run of backticks in it can end. */
export function codeSpan(code: string): string {
  const ticks = backticksAround(code, 1);
  const space = code.includes('`') ? ' ' : '';
  return `${ticks}${space}${code.replace(/[\r\n]+/g, ' ')}${space}${ticks}`;
}

/** A code block that no run of backticks in the code can end. */
export function codeBlock(code: string, language = ''): string {
  const fence = backticksAround(code, 3);
  return `${fence}${language}\n${code}\n${fence}`;
}

/** Whether two texts differ at most in what Linear respells when it stores one: links, escapes, bullets and blank lines. */
export function isSameMarkdown(a: string, b: string): boolean {
  const plain = (text: string): string =>
    text
      .replace(/\\([!-/:-@[-`{-~])/g, '$1')
      .replace(/\]\(<([^<>\n]*)>\)/g, ']($1)')
      .replace(/\[([^[\]\s]+)\]\((?:http:\/\/|mailto:)?\1\)/g, '$1')
      .replace(/^( *)[*+] /gm, '$1- ')
      .split('\n')
      .map((line) => line.trimEnd())
      .filter(Boolean)
      .join('\n');
  return plain(a) === plain(b);
}

/** As `escapeMarkdown`, for a whole answer. Its code stays code, in fences of ours. */
export function escapeOutsideCode(text: string): string {
  const inLine = (prose: string): string =>
    prose
      .split(/`([^`\n]+)`/)
      .map((part, index) => (index % 2 ? codeSpan(part) : escapeMarkdown(part)))
      .join('');
  const parts = text.split(/^ *```.*\n([^]*?)\n *``` *$/m);
  return paragraphs(...parts.map((part, index) => (index % 2 ? codeBlock(part) : inLine(part.trim()))));
}
