import { posix } from 'node:path';
import { shellWord } from '../../base/text';
import { type Ecosystem, lacking } from './ecosystem';

const classesIn = (files: string[]): string[] => files.map((file) => posix.parse(file).name);

// Maven and Gradle keep their packages in caches of their own, and fetch them as they need them.
export const java: Ecosystem = {
  manifests: /(^|\/)(pom\.xml|(build|settings)\.gradle(\.kts)?|gradle\.lockfile|[^/]+\.versions\.toml)$/,
  sources: /\.(java|kt|groovy|scala)$/,
  async find(tree, machine) {
    const isMaven = (await tree.read('pom.xml')) !== undefined;
    if (!isMaven && !tree.files.some((path) => /^(build|settings)\.gradle(\.kts)?$/.test(path))) return undefined;
    const tool = isMaven ? 'mvn' : 'gradle';
    const isWrapped = tree.files.includes(`${tool}w`);
    // A wrapper that was committed from Windows cannot be run by its name.
    const program = isWrapped ? `bash ${tool}w` : tool;
    const missing = isWrapped ? lacking(machine, 'java') : lacking(machine, tool);
    if (isMaven) {
      const tests = `${program} --batch-mode --fail-at-end test`;
      const only = (files: string[]): string => shellWord(`-Dtest=${classesIn(files).join()}`);
      return { tests, missing, testsIn: (files) => `${tests} -Dsurefire.failIfNoSpecifiedTests=false ${only(files)}` };
    }
    const tests = `${program} --continue test`;
    return {
      tests,
      missing,
      // A filter fails each module in which it finds nothing.
      testsIn: (files) =>
        files.every((file) => file.startsWith('src/'))
          ? [tests, ...classesIn(files).map((name) => `--tests ${shellWord(name)}`)].join(' ')
          : tests,
    };
  },
};
