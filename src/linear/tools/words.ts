import { stemmer } from 'stemmer';

const COMMON = new Set(
  `a about add after all also an and any are as at be been before but by can could do does for from get has have how i if in
  into is it its make may more must need new no not of on or our should so some than that the their them then there these
  they this to use us was we were what when where which while who why will with would you your`.split(/\s+/),
);

// Chinese and Japanese put no spaces between words, so each of their characters counts as one.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu;

/** The keywords of prose, a path or code, spelled so that case, accents and English endings do not matter. */
export function wordsOf(text: string): string[] {
  const plain = text
    .replace(UNSPACED, ' $& ')
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '');
  return (plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [])
    .flatMap((word) => {
      const parts = word.split(/(?<=\p{Ll})(?=\p{Lu})/u);
      return parts.length > 1 ? [word, ...parts] : parts;
    })
    .map((word) => word.toLowerCase())
    .filter((word) => !COMMON.has(word))
    .map(stemmer);
}
