// Indents with two spaces, and takes spaces off the ends of lines.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

for (const file of ['src', 'test'].flatMap((folder) => readdirSync(folder).map((name) => `${folder}/${name}`))) {
  const text = readFileSync(file, 'utf8');
  const formatted = text.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length)).replace(/ +$/gm, '');
  if (formatted === text) continue;
  writeFileSync(file, formatted);
  console.log(`Formatted ${file}`);
}
