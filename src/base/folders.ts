/**
 * Each file by itself, if there are few. In a flood, the deepest folder that holds many becomes one group, again and
 * again until there are at most `most`. A folder's name ends in a slash, and that of the top is `./`.
 */
export function groupByFolder<File extends { name: string }>(
  files: readonly File[],
  most: number,
): Map<string, File[]> {
  const groups = new Map(files.map((file) => [file.name, [file]]));
  while (groups.size > most) {
    const byFolder = new Map<string, string[]>();
    for (const name of groups.keys()) {
      for (const folder of foldersOf(name)) (byFolder.get(folder) ?? byFolder.set(folder, []).get(folder))?.push(name);
    }
    const many = Math.max(2, (groups.size - most) / most);
    const depth = (folder: string): number => (folder === './' ? 0 : folder.split('/').length);
    const [folder = './', names = []] =
      [...byFolder]
        .filter(([, within]) => within.length >= many)
        .sort(([a, inA], [b, inB]) => depth(b) - depth(a) || inB.length - inA.length)[0] ?? [];
    const within = names.flatMap((name) => groups.get(name) ?? []);
    for (const name of names) groups.delete(name);
    groups.set(folder, within);
  }
  return groups;
}

function foldersOf(name: string): string[] {
  const parts = name.replace(/\/$/, '').split('/').slice(0, -1);
  return ['./', ...parts.map((_, end) => `${parts.slice(0, end + 1).join('/')}/`)];
}
