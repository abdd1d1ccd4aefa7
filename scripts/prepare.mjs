// npm runs this to pack the command line or install it from git, perhaps with no dependency installed.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });
const { npm_config_global, npm_config_global_prefix = '', npm_package_name = '', _PACOTE_NO_PREPARE_ } = process.env;

// For `npm install --global GIT_URL`, npm prepares its temporary clone with --global still on. So it installs none of
// the dependencies, and leaves a link to the clone where the package is about to be unpacked.
if (npm_config_global === 'true' && _PACOTE_NO_PREPARE_) {
  const lib = process.platform === 'win32' ? '' : 'lib';
  const link = join(npm_config_global_prefix, lib, 'node_modules', npm_package_name);
  if (existsSync(link) && realpathSync(link) === realpathSync('.')) {
    unlinkSync(link);
    mkdirSync(link);
  }
}
if (!existsSync('node_modules/esbuild')) {
  run('npm ci --global=false --dry-run=false --include=dev --ignore-scripts --no-audit --no-fund');
}
run('node esbuild.mjs --production');
