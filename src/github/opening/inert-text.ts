import { oneLine } from '../../base/text';

// Text from the model or from an issue must not act on GitHub or Linear: close or link an issue, notify someone, load
// an image, or hide what comes after it. It still reads the same.

const JOINER = '\u2060';
const HYPHEN = '\u2011';

const ID = String.raw`[a-z][a-z\d]{0,9}-\d+`;
const MAGIC_WORDS = [
  'clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|(?:resolv|complet)(?:e[sd]?|ing)|implement(?:s|ed|ing)?|linear issue',
  'ref(?:s|erences?)?|part of|(?:contributes|relate[sd]) to|towards?|skip|ignore',
].join('|');
const ONE_ISSUE = String.raw`[\s:*_\`[(<]*(?:https?://\S*/issue/${ID}\S*|${ID})[*_\`\])>]*`;
const AFTER_MAGIC_WORD = new RegExp(String.raw`\b(?:${MAGIC_WORDS})\b(?:${ONE_ISSUE}(?:\s*(?:,|and\b|&))*)+`, 'gi');
const ANY_ID = new RegExp(String.raw`(?<![a-z\d])${ID}(?![a-z\d])`, 'gi');
const CODE = /(^ {0,3}(`{3,}|~{3,})[^`\n]*\n[^]*?^ {0,3}\2[`~]* *$|(?<![`\\])(`+)(?!`)[^\n]*?(?<!`)\3(?!`))/gm;

const keyOf = (identifier: string): string => identifier.slice(0, identifier.indexOf('-')).toUpperCase();
const broken = (identifier: string): string => identifier.replace('-', HYPHEN);

function withoutGitHubLinks(text: string): string {
  return text
    .replace(/(?<!&)#(?=\d)|(?<![\w/])@(?=\w)/g, `$&${JOINER}`)
    .replace(/\b(?:clos|fix|resolv)\w*:?\s+(?=https?:\/\/\S+\/(?:issues|pull)\/\d)/gi, '$&this: ');
}

/** Linear links every issue that a title names. Only `own` stay as they are. */
export function inertTitle(title: string, own: string[]): string {
  const keys = own.map(keyOf);
  const isOther = (id: string): boolean =>
    !own.includes(id.toUpperCase()) && (id === id.toUpperCase() || keys.includes(keyOf(id)));
  return withoutGitHubLinks(oneLine(title)).replace(ANY_ID, (id) => (isOther(id) ? broken(id) : id));
}

/** Markdown that keeps its formatting, and names no issue in a way that Linear or GitHub would act on. */
export function inertMarkdown(markdown: string, own: string[]): string {
  const keys = own.map(keyOf);
  const text = markdown
    .replaceAll('\r', '')
    .replace(AFTER_MAGIC_WORD, (phrase) => phrase.replace(ANY_ID, broken))
    .replace(ANY_ID, (id) => (keys.includes(keyOf(id)) && !own.includes(id.toUpperCase()) ? broken(id) : id))
    .replace(/(<!--\s*\/?through)(?=line)/g, `$1${JOINER}`);
  const prose = (part: string): string =>
    withoutGitHubLinks(part)
      .replaceAll('<', '&lt;')
      .replaceAll('![', `!${JOINER}[`)
      .replace(/^( {0,3})(?=```|~~~)/gm, '$1\\');
  let [result, end] = ['', 0];
  for (const { 0: code, index } of text.matchAll(CODE)) {
    result += prose(text.slice(end, index)) + code;
    end = index + code.length;
  }
  return result + prose(text.slice(end));
}
