/** About 2 KB of code, with one line that no other file has. */
export function sourceFile(index: number): string {
  const functions = Array.from(
    { length: 20 },
    (_, n) =>
      `export function scale${n}(value: number): number {\n  return Math.min(value * ${n}, LIMIT_${index});\n}\n`,
  );
  return [`const LIMIT_${index} = 100;\n`, ...functions].join('\n');
}

/** A hundred files to a folder. */
export const sourcePath = (index: number): string => `src/part-${Math.floor(index / 100)}/module-${index}.ts`;

export const range = (length: number): number[] => Array.from({ length }, (_, index) => index);
