import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createVSIX } from '@vscode/vsce';

const RELATIVE_IMAGE = /!\[[^\]]*\]\((?!https:)[^)]*\)\n*/g;
const RELATIVE_LINK = /\[([^\]]*)\]\((?!\w+:|#)([^)]*)\)/g;
const { repository } = JSON.parse(readFileSync('package.json', 'utf8'));

/** An extension's page loads nothing from its package. vsce points relative addresses at the repository, if there is one. */
function copyForPage(name) {
  const text = readFileSync(name, 'utf8');
  const copy = `.cache/${name}`;
  mkdirSync('.cache', { recursive: true });
  writeFileSync(copy, repository ? text : text.replace(RELATIVE_IMAGE, '').replace(RELATIVE_LINK, '$1 (`$2`)'));
  return copy;
}

await createVSIX({
  packagePath: 'throughline.vsix',
  readmePath: copyForPage('README.md'),
  changelogPath: copyForPage('CHANGELOG.md'),
  dependencies: false,
  allowMissingRepository: true,
});
