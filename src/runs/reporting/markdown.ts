import { codeBlock, escapeMarkdown } from '../../base/markdown';
import { oneLine } from '../../base/text';

export const line = (text: string): string => escapeMarkdown(oneLine(text));

/** The end of an output, which is where the failure usually is. */
export function outputBlock(output: string, length: number): string {
  const text = output.length > length ? `…${output.trimEnd().slice(-length).toWellFormed()}` : output.trimEnd();
  return codeBlock(text);
}

/** Nothing, if there are no items. */
export function section(heading: string, items: string[]): string {
  return items.length > 0 ? `**${heading}**\n\n${items.map((item) => `- ${item}`).join('\n')}` : '';
}
