import envPaths from 'env-paths';
import module from 'node:module';

/** From Node 22 on, a start compiles nothing that the last one did. Node's own choice of folder is open to the sandbox. */
export function cacheCompiledCode(): void {
  const { enableCompileCache } = module as { enableCompileCache?: (folder: string) => unknown };
  enableCompileCache?.(envPaths('throughline', { suffix: '' }).cache);
}
