// Runs before anything is installed, so it may use only what Node itself has.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const root = new URL('..', import.meta.url);

function packagesIn(lockfile) {
  const file = new URL(lockfile, root);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {};
}

// npm keeps its own record of what it last installed. An optional package may be for another platform.
const installed = packagesIn('node_modules/.package-lock.json');
const inStep = Object.entries(packagesIn('package-lock.json')).every(
  ([path, { version, optional }]) => path === '' || (installed[path] ? installed[path].version === version : optional),
);

// No dependency needs its install script, and whatever runs next does its own build.
if (!inStep) execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', { cwd: root, stdio: 'inherit' });
