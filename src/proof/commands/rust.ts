import { shellWord } from '../../base/text';
import { type Ecosystem, lacking } from './ecosystem';

export const rust: Ecosystem = {
  manifests: /(^|\/)Cargo\.(toml|lock)$/,
  settings: /(^|\/)(rust-toolchain(\.toml)?|\.cargo\/config(\.toml)?)$/,
  packages: /(^|\/)target$/,
  sources: /\.rs$/,
  async find(tree, machine) {
    const manifest = await tree.read('Cargo.toml');
    if (manifest === undefined) return undefined;
    const all = /^\s*\[workspace\]/m.test(manifest) && !/^\s*default-members\b/m.test(manifest) ? ' --workspace' : '';
    const tests = `cargo test${all} --no-fail-fast`;
    const usesClippy = tree.files.some((path) => /^\.?clippy\.toml$/.test(path)) || manifest.includes('lints.clippy]');
    return {
      // What only tests need is built once too. Tests that do not compile are a matter for the check.
      setUp: `(cargo test${all} --no-run || cargo build${all})`,
      tests,
      lints: usesClippy && machine.has('cargo-clippy') ? [`cargo clippy${all}`] : [],
      missing: lacking(machine, 'cargo'),
      testsIn(files) {
        const targets = files.flatMap((file) => /^tests\/([^/]+)\.rs$/.exec(file)?.[1] ?? []);
        const isEach = targets.length === files.length;
        return isEach ? `${tests} ${targets.map((name) => `--test ${shellWord(name)}`).join(' ')}` : tests;
      },
    };
  },
};
