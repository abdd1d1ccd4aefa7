/** Text from the model, an issue or a command, which must not become a link, an image or a mention. */
export function plain(text: string): string {
  return text.replace(/[\\`*_[\]<>~|@#]|&(?=#?\w+;)/g, '\\$&');
}

export const line = (text: string): string => plain(text.replace(/\s+/g, ' ').trim());

/** The end of an output, which is where the failure usually is. */
export function fenced(output: string, length: number): string {
  const text = output.length > length ? `…${output.trimEnd().slice(-length).toWellFormed()}` : output.trimEnd();
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}\n${text}\n${fence}`;
}

/** Nothing, if there are no items. */
export function section(heading: string, items: string[]): string {
  return items.length > 0 ? `**${heading}**\n\n${items.map((item) => `- ${item}`).join('\n')}` : '';
}
