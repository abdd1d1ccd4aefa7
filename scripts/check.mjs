// Does what `tsc` and `eslint` do, in half the time: the typed rules reuse what checking the types has worked out.
import { resolve } from 'node:path';
import { ESLint } from 'eslint';
import ts from 'typescript';

const host = {
  ...ts.sys,
  getCanonicalFileName: (name) => name,
  getNewLine: () => ts.sys.newLine,
  onUnRecoverableConfigFileDiagnostic(problem) {
    throw new Error(ts.formatDiagnostic(problem, host));
  },
};

const programs = ['tsconfig.json', 'src/webview/tsconfig.json'].map((path) => {
  const { fileNames, options, errors } = ts.getParsedCommandLineOfConfigFile(resolve(path), {}, host);
  return ts.createProgram({ rootNames: fileNames, options, configFileParsingDiagnostics: errors });
});
const typeErrors = programs.flatMap((program) => ts.getPreEmitDiagnostics(program));
process.stdout.write(ts.formatDiagnostics(typeErrors, host));

const languageOptions = { parserOptions: { projectService: false, programs } };
const eslint = new ESLint({ overrideConfig: { files: ['src/**/*.{ts,tsx}'], languageOptions } });
const results = await eslint.lintFiles('.');
process.stdout.write(await (await eslint.loadFormatter()).format(results));

if (typeErrors.length || results.some(({ errorCount }) => errorCount)) process.exitCode = 1;
