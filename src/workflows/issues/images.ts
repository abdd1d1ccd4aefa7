import type { Tracker } from '../../core/tracker';

/** The protected images that the texts show, in order, spelled as the panel's Markdown renderer spells them. */
export async function uploadsIn(texts: string[], tracker: Tracker): Promise<string[]> {
  const candidates = texts.filter((text) => text.includes('!['));
  if (!candidates.length) return [];
  const { default: MarkdownIt } = await import('markdown-it');
  const markdown = new MarkdownIt();
  const urls = candidates
    .flatMap((text) => markdown.parse(text, {}))
    .flatMap((block) => block.children ?? [])
    .filter((token) => token.type === 'image')
    .map((token) => String(token.attrGet('src')));
  return [...new Set(urls)].filter((url) => tracker.isUpload(url));
}
