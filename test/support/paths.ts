import { join } from 'node:path';

export const repositoryRoot = join(__dirname, '..', '..');
export const vsixPath = join(repositoryRoot, 'throughline.vsix');
export const resultsFolder = join(repositoryRoot, 'test-results');
