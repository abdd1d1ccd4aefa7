#!/usr/bin/env -S node --
// Without "--" above, Node takes --env-file for itself, and obeys any NODE_OPTIONS in that file.
import envPaths from 'env-paths';
import module from 'node:module';

// From Node 22 on, a start compiles nothing that the last one did. Node's own choice of folder is open to the sandbox.
const { enableCompileCache } = module as { enableCompileCache?: (folder: string) => unknown };
enableCompileCache?.(envPaths('throughline', { suffix: '' }).cache);
void import('./main');
