import { copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import * as esbuild from 'esbuild';
import { joinChunks } from './scripts/join-chunks.mjs';
import { thirdPartyNotices } from './scripts/notices.mjs';

const production = process.argv.includes('--production');
const shared = { bundle: true, outdir: 'dist', minify: production, metafile: true, logLevel: 'warning' };
const sourcemap = production ? false : 'inline';
const forNode = { ...shared, platform: 'node', target: 'node20', format: 'esm', sourcemap, write: false };

// What the command line loads for a chat, in that order.
const CLI_START = ['src/cli/cli.ts', 'src/cli/main.ts', 'src/cli/host.ts', 'src/cli/chat/command.ts'];

const IMPORT_META_URL = 'const importMetaUrl = require("node:url").pathToFileURL(__filename).href;';

// esbuild splits only ES modules, and the extension host loads CommonJS fastest. Splitting first and converting each
// chunk afterwards keeps whatever is behind an import() out of activation.
const chunksAsCommonJs = {
  name: 'chunks-as-commonjs',
  setup(build) {
    build.onEnd(async ({ outputFiles, metafile }) => {
      if (!metafile) return;
      const texts = new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
      await joinChunks(CLI_START, texts, metafile, forNode);
      for (const [name, chunk] of texts) {
        // web-tree-sitter declares a `require` of its own beside this import, which would shadow the one it becomes.
        const text = chunk.replaceAll('import("module")', 'module.require("module")');
        const { code } = await esbuild.transform(text, {
          format: 'cjs',
          platform: 'node',
          minify: production,
          sourcemap,
          supported: { 'dynamic-import': false },
          define: { 'import.meta.url': 'importMetaUrl' },
          banner: text.includes('import.meta.url') ? IMPORT_META_URL : '',
        });
        await writeFile(join('dist', name), code, { mode: code.startsWith('#!') ? 0o755 : 0o644 });
      }
    });
  },
};

const host = {
  ...forNode,
  entryPoints: ['src/editor/extension.ts', 'src/cli/cli.ts', 'src/**/*-worker.ts'],
  entryNames: '[name]',
  splitting: true,
  external: ['vscode'],
  // Libraries look at it to tell where they run, and the extension host logs an error for each look.
  define: { navigator: 'undefined' },
  plugins: [chunksAsCommonJs],
};

const webview = {
  ...shared,
  entryPoints: [
    { in: 'src/webview/main.tsx', out: 'webview' },
    { in: 'media/styles/index.css', out: 'webview' },
  ],
  target: 'es2023',
  format: 'iife',
  sourcemap: !production,
  loader: { '.ttf': 'file' },
};

// Files that libraries read at run time.
const assets = [
  'web-tree-sitter/web-tree-sitter.wasm',
  'tree-sitter-bash/tree-sitter-bash.wasm',
  '@anthropic-ai/sandbox-runtime/vendor/java-proxy-agent/srt-proxy-agent.jar',
];

await rm('dist', { recursive: true, force: true });
await mkdir('dist');
for (const asset of assets) await copyFile(join('node_modules', asset), join('dist', basename(asset)));
const metafiles = [];
for (const options of [host, webview]) {
  if (process.argv.includes('--watch')) await (await esbuild.context(options)).watch();
  else metafiles.push((await esbuild.build(options)).metafile);
}
if (production) await writeFile('dist/ThirdPartyNotices.txt', thirdPartyNotices(metafiles, assets));
