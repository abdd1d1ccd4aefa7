import envPaths from 'env-paths';

/** Where Node 22 and later keep our compiled code between starts. Node's own choice of folder is open to the sandbox. */
export const compiledCodeFolder = (): string => envPaths('throughline', { suffix: '' }).cache;
