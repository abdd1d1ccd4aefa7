export const paragraphs = (...parts: (string | undefined | false)[]): string => parts.filter(Boolean).join('\n\n');

/** For text from the model, a page, an issue or a command, which must not become a link, an image or a mention. */
export function escapeMarkdown(text: string): string {
  return text.replace(/[\\`*_[\]<>~|@#]|&(?=#?\w+;)/g, '\\$&');
}

/** A code block that no run of backticks in the code can end. */
export function codeBlock(code: string, language = ''): string {
  const longestRun = (code.match(/`{3,}/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}
