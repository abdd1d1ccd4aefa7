import { shorten } from '../../base/text';
import type { Tracker } from '../tracker';

export interface Token {
  type: string;
  content: string;
  attrGet(name: string): unknown;
}

/** The inline tokens of each paragraph, heading or table cell. */
async function paragraphsOf(text: string): Promise<Token[][]> {
  const { default: MarkdownIt } = await import('markdown-it');
  return new MarkdownIt().parse(text, {}).map((block) => block.children ?? []);
}

/** The protected images that the texts show, in order. */
export async function uploadsIn(texts: string[], tracker: Tracker): Promise<string[]> {
  const parsed = await Promise.all(texts.filter((text) => text.includes('![')).map(paragraphsOf));
  const urls = parsed.flat(2).flatMap((token) => (token.type === 'image' ? String(token.attrGet('src')) : []));
  return [...new Set(urls)].filter((url) => tracker.isUpload(url));
}

/** A function that gives the tokens of one line. */
export async function inlineReader(): Promise<(line: string) => Token[]> {
  const { default: MarkdownIt } = await import('markdown-it');
  const parser = new MarkdownIt();
  return (line) => parser.parseInline(line, {}).flatMap((block) => block.children ?? []);
}

/** A text's first paragraph, without its markup. */
export async function openingOf(text: string, bytes: number): Promise<string> {
  const words = ({ type, content }: Token): string => (type === 'image' ? '' : type.endsWith('break') ? ' ' : content);
  const prose = text.replace(/^(#+ |\+{3}|>{3}).*/gm, '').replace(/<br ?\/?>/gi, ' ');
  const lines = (await paragraphsOf(prose)).map((tokens) => tokens.map(words).join('').trim());
  return shorten(lines.find(Boolean) ?? '', bytes);
}
