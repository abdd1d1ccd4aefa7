/** Without case, spacing, punctuation or accents on Latin letters. Symbols stay, so C, C# and C++ differ. */
export function normalised(title: string): string {
  const words = title
    .normalize('NFKD')
    .toLowerCase()
    .replace(/(?<=[a-z])\p{M}+|\p{Cf}/gu, '')
    .replace(/(?:(?!#)[\p{P}\s`])+/gu, ' ');
  return words.trim().normalize() || title.trim();
}

/** A key is the normalised title, numbered from the second time that it comes up. */
export function withKeys<T extends { title: string }>(items: T[]): (T & { key: string })[] {
  const counts = new Map<string, number>();
  return items.map((item) => {
    const title = normalised(item.title);
    const count = (counts.get(title) ?? 0) + 1;
    counts.set(title, count);
    return { ...item, key: count === 1 ? title : `${title} (${count})` };
  });
}
