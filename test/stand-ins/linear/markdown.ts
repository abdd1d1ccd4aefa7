import MarkdownIt from 'markdown-it';

const { linkify } = new MarkdownIt();
linkify.set({ fuzzyLink: true, fuzzyEmail: false });

const CODE_OR_LINK = /\\.|(`+)[^]*?(?<!`)\1(?!`)|\[(?:\\.|[^\\\]])*\]\((?:<[^>]*>|[^)]*)\)/g;

/** A text as Linear stores it. Outside code and links, what could be a host becomes a link, and README.md could. */
export function asStored(text: string): string {
  const masked = text.replace(CODE_OR_LINK, (part) => ' '.repeat(part.length));
  return (linkify.match(masked) ?? [])
    .filter(({ schema }) => schema === '')
    .reduceRight(
      (stored, { index, lastIndex, raw, url }) =>
        `${stored.slice(0, index)}[${raw}](<${url}>)${stored.slice(lastIndex)}`,
      text,
    );
}
