// An ESLint rule. The usual plug-ins pass over imports of types, which tangle files for a reader just as much.
import ts from 'typescript';

const graphs = new WeakMap();

/** The project's files that a file imports, each with the place of its import. */
function importsOf(program, file) {
  const graph = graphs.get(program) ?? graphs.set(program, new Map()).get(program);
  if (graph.has(file)) return graph.get(file);
  const { importedFiles } = ts.preProcessFile(program.getSourceFile(file)?.text ?? '');
  const imports = importedFiles.flatMap(({ fileName, pos }) => {
    if (!fileName.startsWith('.')) return [];
    const { resolvedModule } = ts.resolveModuleName(fileName, file, program.getCompilerOptions(), ts.sys);
    return resolvedModule ? [{ target: resolvedModule.resolvedFileName, pos }] : [];
  });
  graph.set(file, imports);
  return imports;
}

export default {
  meta: { type: 'problem', messages: { cycle: 'This import leads back to this file.' } },
  create: (context) => ({
    Program(node) {
      const { program, esTreeNodeToTSNodeMap } = context.sourceCode.parserServices;
      const file = esTreeNodeToTSNodeMap.get(node).fileName;
      for (const { target, pos } of importsOf(program, file)) {
        const reached = new Set([target]);
        for (const next of reached) for (const it of importsOf(program, next)) reached.add(it.target);
        if (reached.has(file)) context.report({ messageId: 'cycle', loc: context.sourceCode.getLocFromIndex(pos) });
      }
    },
  }),
};
