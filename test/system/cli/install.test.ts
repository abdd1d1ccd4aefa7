import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { version } from '../../../package.json';
import { toolUse } from '../../stand-ins/anthropic';
import { repositoryRoot } from '../../support/paths';
import { run } from '../../support/processes';
import { cleanEnv, git, initRepository, tempFolder } from '../../support/temp';
import { command, edit, onFiles, useCli } from './setup';

(process.platform === 'win32' ? describe.skip : describe)('installing the command line', function () {
  // With an empty cache, npm has to download all that the build needs.
  this.timeout(600_000);
  const cli = useCli();

  /** The source as it is now, with nothing built or installed. Building in the checkout would disturb other tests. */
  function copySource() {
    const copy = tempFolder();
    const names = git(repositoryRoot, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
    for (const name of names.filter((it) => it && existsSync(join(repositoryRoot, it)))) {
      cpSync(join(repositoryRoot, name), join(copy, name));
    }
    return copy;
  }

  /** npm alone gets the real home, for its cache and its registry. --prefix would hide its machine-wide settings. */
  function npm(cwd: string, ...args: string[]) {
    const env = cleanEnv({ HOME: userInfo().homedir });
    const config = execFileSync('npm', ['config', 'get', 'globalconfig'], { cwd, env, encoding: 'utf8' }).trim();
    const options = ['--globalconfig', config, '--prefer-offline', '--no-audit', '--no-fund'];
    return run(['npm', ...args, ...options], { cwd, env, quiet: true });
  }

  /** Uses the workers, the wasm files and both SDKs, which a package could each lack. */
  async function assertWorks(installed: string) {
    assert.equal((await cli.launch([installed, '--version']).ended).stdout, `${version}\n`);
    cli.workspace.addIssue({ title: 'Reached Linear' });
    cli.write({ 'a.txt': 'a needle\n' });
    cli.anthropic.script(
      [
        toolUse('search_files', { pattern: 'needle' }),
        toolUse('code_interpreter', { code: '6 * 7007' }),
        edit('a.txt', 'needle', 'thread'),
        command('ls'),
        onFiles('ls'),
      ],
      'Done.',
    );
    const { stdout, stderr } = await cli.launch([installed, 'chat', 'go', '--issue', 'ENG-1', '--accept-edits']).ended;
    assert.deepEqual([stdout, cli.read('a.txt')], ['Done.\n', 'a thread\n'], stderr);
    assert.match(cli.told(), /Reached Linear.*a needle.*42042/);
    assert.match(stderr, /Ran ls \(exit code 0\)[^]*Run this command on your files\? ls/);
  }

  it('works from npm pack, with no dependencies and no source', async () => {
    const [source, packed, prefix] = [copySource(), tempFolder(), tempFolder()];
    symlinkSync(join(repositoryRoot, 'node_modules'), join(source, 'node_modules'));
    await npm(source, 'pack', '--pack-destination', packed);
    rmSync(source, { recursive: true });
    await npm(packed, 'install', '--global', '--prefix', prefix, `./throughline-${version}.tgz`);

    const installed = join(prefix, 'lib', 'node_modules', 'throughline');
    const contents = readdirSync(installed);
    assert.deepEqual(contents.filter((name) => !name.endsWith('.md')).sort(), ['LICENSE', 'dist', 'package.json']);
    const notices = readFileSync(join(installed, 'dist', 'ThirdPartyNotices.txt'), 'utf8');
    // The host's code, the panel's, a dependency's dependency, a copied file and the font.
    for (const name of ['@linear/sdk', 'preact', 'retry', 'tree-sitter-bash', '@vscode/codicons']) {
      assert.match(notices, new RegExp(`^${name} \\d`, 'm'));
    }
    assert.ok(notices.includes(readFileSync(join(repositoryRoot, 'node_modules', 'preact', 'LICENSE'), 'utf8').trim()));
    assert.doesNotMatch(notices, /^(mocha|typescript) \d/m);
    await assertWorks(join(prefix, 'bin', 'throughline'));
  });

  it('works from a git URL', async () => {
    const [source, prefix] = [initRepository(copySource()), tempFolder()];
    await npm(prefix, 'install', '--global', '--prefix', prefix, `git+${pathToFileURL(source)}`);
    rmSync(source, { recursive: true });
    await assertWorks(join(prefix, 'bin', 'throughline'));
  });
});
