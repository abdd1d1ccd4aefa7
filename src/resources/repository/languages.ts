const EXTENSIONS = {
  TypeScript: 'ts tsx mts cts',
  JavaScript: 'js jsx mjs cjs',
  Python: 'py',
  Go: 'go',
  Rust: 'rs',
  Java: 'java',
  Kotlin: 'kt',
  Scala: 'scala',
  Swift: 'swift',
  'Objective-C': 'm mm',
  C: 'c',
  'C++': 'cc cpp cxx hpp',
  'C#': 'cs',
  Ruby: 'rb',
  PHP: 'php',
  Elixir: 'ex exs',
  Dart: 'dart',
  Vue: 'vue',
  Svelte: 'svelte',
  SQL: 'sql',
  Shell: 'sh bash',
  Terraform: 'tf',
};
const LANGUAGES = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, list]) => list.split(' ').map((it) => [it, language] as const)),
);
const MAX_LANGUAGES = 4;

export function languageOf(name: string): string | undefined {
  return LANGUAGES.get(/\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? '');
}

/** The most used first. */
export function languagesOf(names: string[]): string[] {
  const counts = new Map<string, number>();
  for (const language of names.map(languageOf)) if (language) counts.set(language, (counts.get(language) ?? 0) + 1);
  return [...counts]
    .sort(([, a], [, b]) => b - a)
    .slice(0, MAX_LANGUAGES)
    .map(([language]) => language);
}
