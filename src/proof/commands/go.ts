import { posix } from 'node:path';
import { type Ecosystem, lacking, shellPaths } from './ecosystem';

// Go keeps its modules in a cache of its own, and fetches them as it needs them.
export const go: Ecosystem = {
  manifests: /(^|\/)go\.(mod|sum|work|work\.sum)$/,
  sources: /\.go$/,
  async find(tree, machine) {
    if ((await tree.read('go.mod')) === undefined) return undefined;
    return {
      tests: 'go test ./...',
      lints: ['go vet ./...'],
      missing: lacking(machine, 'go'),
      testsIn: (files) => `go test ${shellPaths([...new Set(files.map((file) => posix.dirname(`./${file}`)))])}`,
    };
  },
};
