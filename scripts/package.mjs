import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createVSIX } from '@vscode/vsce';

const RELATIVE_IMAGE = /!\[[^\]]*\]\((?!https:)[^)]*\)\n*/g;
const RELATIVE_LINK = /\[([^\]]*)\]\((?!\w+:|#)([^)]*)\)/g;
const readmePath = '.cache/readme.md';

// An extension's page loads nothing from its package. vsce points relative addresses at the repository, if there is one.
const { repository } = JSON.parse(readFileSync('package.json', 'utf8'));
const readme = readFileSync('README.md', 'utf8');
mkdirSync('.cache', { recursive: true });
writeFileSync(readmePath, repository ? readme : readme.replace(RELATIVE_IMAGE, '').replace(RELATIVE_LINK, '$1 (`$2`)'));

await createVSIX({ packagePath: 'throughline.vsix', readmePath, dependencies: false, allowMissingRepository: true });
