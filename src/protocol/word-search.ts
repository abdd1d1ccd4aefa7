/** Without letter case or accents, so that "zuruck" finds "Zurück". */
export function fold(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
}

export const wordsOf = (text: string): string[] => fold(text).split(/\s+/).filter(Boolean);

/** Whether a folded text has the word. Letters match anywhere, but a number only whole: 4 is not in 43. */
export function hasWord(text: string, word: string): boolean {
  const splitsNumber = (at: number): boolean => at > 0 && /^\d\d/.test(text.slice(at - 1, at + 1));
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!splitsNumber(at) && !splitsNumber(at + word.length)) return true;
  }
  return false;
}

/** Whether one of the words is the identifier, or its number. */
export function namesIssue(words: string[], identifier: string): boolean {
  return words.some((word) => fold(identifier) === word || identifier.endsWith(`-${word}`));
}
