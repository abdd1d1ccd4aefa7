#!/usr/bin/env -S node --
// Without "--" above, Node takes --env-file for itself, and obeys any NODE_OPTIONS in that file.
import module from 'node:module';
import { compiledCodeFolder } from '../base/compiled-code';

const { enableCompileCache } = module as { enableCompileCache?: (folder: string) => unknown };
enableCompileCache?.(compiledCodeFolder());
void import('./main');
