import { basename } from 'node:path';
import * as esbuild from 'esbuild';

/**
 * Splitting makes a chunk for each set of importers, and Node takes longer to find and link a hundred than to run them.
 * So the chunk of each of `sources` takes in a copy of those that it imports, and enters them in `require.cache`, where
 * later chunks find them. `program` must load them in this order, with no other chunk before or between them.
 *
 * `texts` holds each chunk as an ES module, by its file name, and is changed in place.
 */
export async function joinChunks([program, ...sources], texts, { outputs }, options) {
  const chunks = new Map(Object.entries(outputs).map(([path, output]) => [basename(path), output]));
  const loaded = new Set();

  function newlyLoadedBy(name) {
    if (loaded.has(name)) return [];
    loaded.add(name);
    const imports = chunks.get(name).imports.filter(({ kind, external }) => kind === 'import-statement' && !external);
    return [...imports.flatMap(({ path }) => newlyLoadedBy(basename(path))), name];
  }

  const chunkOf = (source) => [...chunks].find(([, { entryPoint }]) => entryPoint === source)[0];
  newlyLoadedBy(chunkOf(program));
  for (const entry of sources.map(chunkOf)) {
    const names = newlyLoadedBy(entry);
    const lines = names.slice(0, -1).map(
      (name, index) => `import * as chunk${index} from './${name}';
        require.cache[__dirname + sep + '${name}'] = { loaded: true, exports: chunk${index} };`,
    );
    const contents = [`import { sep } from 'node:path';`, `export * from './${entry}';`, ...lines].join('\n');
    const fromTexts = {
      name: 'from-texts',
      setup(build) {
        build.onResolve({ filter: /./ }, ({ path }) =>
          names.includes(basename(path)) ? { path: basename(path), namespace: 'chunk' } : { external: true },
        );
        build.onLoad({ filter: /./ }, ({ path }) => ({ contents: texts.get(path) }));
      },
    };
    const { outputFiles } = await esbuild.build({ ...options, stdin: { contents }, plugins: [fromTexts] });
    texts.set(entry, outputFiles[0].text);
  }
}
