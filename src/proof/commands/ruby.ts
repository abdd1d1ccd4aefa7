import { type Ecosystem, lacking, shellPaths, textOf } from './ecosystem';

const LOAD_EACH = `-Ilib -Itest -e 'ARGV.each { |file| require "./#{file}" }.clear'`;

export const ruby: Ecosystem = {
  manifests: /(^|\/)(Gemfile(\.lock)?|[^/]+\.gemspec)$/,
  settings: /(^|\/)(\.ruby-version|\.bundle\/config)$/,
  packages: /(^|\/)(vendor\/bundle|\.bundle)$/,
  sources: /\.rb$/,
  async find(tree, machine) {
    const has = (file: string): boolean => tree.files.includes(file);
    const usesRspec = tree.files.some((path) => /^spec\/.*_spec\.rb$/.test(path));
    if (!usesRspec && !tree.files.some((path) => /^test\/.*\.rb$/.test(path))) return undefined;
    if (!has('Gemfile') && !has('Rakefile')) return undefined;

    // A committed file must stay as it is.
    const bundle = has('.bundle/config') ? 'BUNDLE_PATH=vendor/bundle bundle' : 'bundle';
    const config = bundle === 'bundle' ? 'bundle config set --local path vendor/bundle && ' : '';
    const exec = has('Gemfile') ? `${bundle} exec ` : '';
    const runner = usesRspec ? `${exec}rspec` : has('bin/rails') ? `${exec}ruby bin/rails test` : undefined;
    const gems = await textOf(tree, ...tree.files.filter((path) => /^(Gemfile|[^/]+\.gemspec)$/.test(path)));
    const everyFile = `${exec}ruby -Ilib -Itest -e 'Dir["test/**/{test_*,*_test}.rb"].each { |file| require "./#{file}" }'`;
    return {
      setUp: exec ? `${config}${bundle} install` : undefined,
      tests: runner ?? (has('Rakefile') ? `${exec}rake test` : everyFile),
      lints: has('.rubocop.yml') && /^[^#\n]*['"]rubocop/m.test(gems) ? [`${exec}rubocop`] : [],
      missing: lacking(machine, exec ? 'bundle' : 'ruby'),
      testsIn: (files) => `${runner ?? `${exec}ruby ${LOAD_EACH}`} ${shellPaths(files)}`,
    };
  },
};
