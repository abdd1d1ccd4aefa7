interface Mention {
  identifier: string;
  offset: number;
}

/** Identifiers in text. Only the workspace's team keys count, so UTF-8 and SHA-256 do not. */
export function findMentions(text: string, teamKeys: string[]): Mention[] {
  const keys = new Set(teamKeys);
  return [...text.matchAll(/(?<![\p{L}\p{N}])([A-Z0-9]{1,10})-[1-9]\d{0,8}(?![\p{L}\p{N}])/gu)]
    .filter(([, key = '']) => keys.has(key))
    .map((match) => ({ identifier: match[0], offset: match.index }));
}

export function identifierInBranch(branch: string, teamKeys: string[]): string | undefined {
  return findMentions(branch.toUpperCase(), teamKeys)[0]?.identifier;
}
