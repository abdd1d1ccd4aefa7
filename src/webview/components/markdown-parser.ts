import MarkdownIt from 'markdown-it';
import { highlight } from './highlight';

type Parser = InstanceType<typeof MarkdownIt>;
type BlockRule = Parameters<Parser['block']['ruler']['push']>[1];

const SECTION_MARK = /^(\+{3}|>{3})(?![+>])\s*(.*)/;

function createParser(breaks: boolean): Parser {
  const parser = new MarkdownIt({ html: false, linkify: true, breaks, highlight });
  // Otherwise setup.py and README.md become links to web sites.
  parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
  parser.renderer.rules.image = (tokens, index) => {
    const escape = parser.utils.escapeHtml;
    const token = tokens[index];
    return `<img data-address="${escape(String(token?.attrGet('src')))}" alt="${escape(token?.content ?? '')}">`;
  };
  // The one tag that is read, since a table cell has no other way to break a line.
  parser.inline.ruler.push('br', (state, silent) => {
    const [tag] = /^<br ?\/?>/i.exec(state.src.slice(state.pos, state.pos + '<br />'.length)) ?? [];
    if (!tag) return false;
    if (!silent) state.push('hardbreak', 'br', 0);
    state.pos += tag.length;
    return true;
  });
  return parser;
}

/** A section that folds, from "+++ Title" to "+++". Linear also writes it with ">>>". One that never ends is text. */
const section: BlockRule = (state, start, end, silent) => {
  const textOf = (line: number): string =>
    state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]).trimEnd();
  const [, mark, title = ''] = SECTION_MARK.exec(textOf(start)) ?? [];
  if (!mark) return false;

  let [close, depth, fence] = [start, 1, ''];
  while (depth > 0) {
    if (++close >= end) return false;
    const text = textOf(close);
    const [ticks = ''] = /^(`{3,}(?=[^`]*$)|~{3,})/.exec(text) ?? [];
    const [, otherMark, otherTitle] = SECTION_MARK.exec(text) ?? [];
    if (fence) fence = text === ticks && ticks.startsWith(fence) ? '' : fence;
    else if (ticks) fence = ticks;
    else if (otherMark === mark) depth += otherTitle ? 1 : -1;
  }
  if (silent) return true;

  state.push('details_open', 'details', 1);
  state.push('summary_open', 'summary', 1);
  Object.assign(state.push('inline', '', 0), { content: title.replace(/^#+ /, '') || 'Details', children: [] });
  state.push('summary_close', 'summary', -1);
  const { lineMax } = state;
  state.lineMax = close;
  state.md.block.tokenize(state, start + 1, close);
  state.lineMax = lineMax;
  state.push('details_close', 'details', -1);
  state.line = close + 1;
  return true;
};

export const commonParser = createParser(false);

/** Markdown as Linear shows it: with every line break, and with sections that fold. */
export const linearParser = createParser(true);
linearParser.block.ruler.before('fence', 'section', section, { alt: ['paragraph', 'blockquote', 'list'] });
