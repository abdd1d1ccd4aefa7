import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import which from 'which';
import { isWithin } from '../../base/paths';
import { entriesIn } from '../draft/tree';
import type { Env } from '../environment';
import { existing, isInAny, looksLikeProject, within, words } from './paths';

/** Where the system keeps its programs and their settings. */
export const SYSTEM_FOLDERS = words(`
  /usr /etc /opt /bin /sbin /lib /lib32 /lib64 /libx32 /nix /gnu /snap /sys /home/linuxbrew /run/current-system
  /var/lib/dpkg /var/lib/snapd/snap /var/lib/ca-certificates /var/lib/gems /var/cache/fontconfig /var/cache/ldconfig`);

const IN_HOME = words(`
  .nvm .fnm .volta .nodenv .n .asdf .proto .npm-global .config/yarn/global .bun/install/global .pyenv .rye .virtualenvs
  .conda/envs .pixi/envs miniconda3 anaconda3 miniforge3 mambaforge micromamba .local/lib .local/pipx .rustup sdk .goenv
  .gvm .sdkman .jenv .jdks .rbenv .rvm .rubies .gem/ruby .dotnet .ghcup .opam .swiftly .nix-profile .linuxbrew
  Library/Python Library/Java Library/Android/sdk Android/Sdk`);
const IN_DATA = words('fnm mise uv/python uv/tools pipx virtualenvs pypoetry pdm hatch gem/ruby fonts');

const VARIABLES = words(`
  JAVA_HOME MAVEN_HOME M2_HOME GRADLE_HOME GOROOT RUSTUP_HOME PYENV_ROOT NVM_DIR FNM_DIR VOLTA_HOME ASDF_DIR ASDF_DATA_DIR
  MISE_DATA_DIR RBENV_ROOT SDKMAN_DIR GEM_HOME DOTNET_ROOT ANDROID_HOME VIRTUAL_ENV CONDA_PREFIX WORKON_HOME
  PLAYWRIGHT_BROWSERS_PATH LD_LIBRARY_PATH NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE
  PIP_CERT PIP_FIND_LINKS GIT_SSL_CAINFO CARGO_HTTP_CAINFO`);

/** The user's programs and what they need, by the paths that the user's shell knows them by. */
export function toolPaths(home: string, env: Env, projects: readonly string[]): string[] {
  const data = env.XDG_DATA_HOME ?? join(home, '.local/share');
  const given = (env.PATH ?? '').split(delimiter).filter((folder) => existing([folder]).length > 0);
  const own = given.filter((folder) => !isInAny(SYSTEM_FOLDERS, folder) && !isInAny(projects, folder));
  // Installers put a link to a program on the PATH, and a virtual environment has one to its Python.
  const links = [...own, '/usr/local/bin'].flatMap((folder) =>
    entriesIn(folder).flatMap((entry) => (entry.isSymbolicLink() ? join(folder, entry.name) : [])),
  );
  const pythons = projects.flatMap((top) => ['.venv', 'venv'].map((name) => join(top, name, 'bin/python')));
  const linked = existing([...links, ...pythons]).map(dirname);
  return [
    ...IN_HOME.map((path) => join(home, path)),
    ...IN_DATA.map((path) => join(data, path)),
    ...VARIABLES.flatMap((name) => env[name]?.split(delimiter) ?? []),
    ...given,
    ...[...given, ...new Set(linked)].flatMap((folder) => installationOf(folder, home)),
  ];
}

/** A `bin` folder needs the `lib` beside it. A script may lie in another project, of which nothing more is shown. */
function installationOf(folder: string, home: string): string[] {
  const packageFolder = /^.*\/node_modules\/(@[^/]+\/)?[^/.][^/]*/.exec(folder)?.[0];
  if (packageFolder) return [packageFolder];
  const prefix = dirname(folder);
  const hasLibrary = ['lib', 'libexec', 'pyvenv.cfg'].some((name) => existsSync(join(prefix, name)));
  const isShared = isWithin(prefix, home) || prefix === join(home, '.local') || looksLikeProject(prefix);
  return /^s?bin$/.test(basename(folder)) && hasLibrary && !isShared ? [prefix] : [];
}

/** Where package managers and compilers keep what they download and build. Each mount costs every command some time. */
export function cachePaths(home: string, env: Env): string[] {
  const cache = env.XDG_CACHE_HOME ?? join(home, process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  const cargo = env.CARGO_HOME ?? join(home, '.cargo');
  const go = env.GOPATH?.split(delimiter)[0] ?? join(home, 'go');
  const gradle = within(env.GRADLE_USER_HOME ?? join(home, '.gradle'), 'caches wrapper');
  const byProgram: Record<string, string[]> = {
    npm: within(env.npm_config_cache ?? env.NPM_CONFIG_CACHE ?? join(home, '.npm'), '_cacache _npx'),
    pnpm: [pnpmHome(home, env), join(cache, 'pnpm')],
    yarn: [
      env.YARN_CACHE_FOLDER ?? join(cache, process.platform === 'darwin' ? 'Yarn' : 'yarn'),
      join(home, '.yarn/berry'),
    ],
    bun: [join(home, '.bun/install/cache')],
    deno: [join(cache, 'deno')],
    python3: [env.PIP_CACHE_DIR ?? join(cache, 'pip')],
    uv: [env.UV_CACHE_DIR ?? join(env.XDG_CACHE_HOME ?? join(home, '.cache'), 'uv')],
    poetry: [join(cache, 'pypoetry')],
    cargo: isWithin(home, cargo) ? within(cargo, 'registry git') : [cargo],
    go: [env.GOMODCACHE ?? join(go, 'pkg/mod'), join(go, 'pkg/sumdb'), env.GOCACHE ?? join(cache, 'go-build')],
    java: [join(home, '.m2/repository'), ...gradle],
    composer: [join(cache, 'composer')],
    dotnet: [join(home, '.nuget/packages')],
  };
  const others = [
    env.COREPACK_HOME ?? join(cache, 'node/corepack'),
    ...within(cache, 'node-gyp prisma ms-playwright puppeteer Cypress'),
    ...within(home, '.m2/wrapper .gradle/jdks'),
  ];
  const isInstalled = (program: string): boolean => which.sync(program, { path: env.PATH, nothrow: true }) !== null;
  const used = Object.entries(byProgram).flatMap(([program, paths]) => (isInstalled(program) ? paths : []));
  return [...used, ...[...Object.values(byProgram).flat(), ...others].filter((path) => existsSync(path))];
}

export function pnpmHome(home: string, env: Env): string {
  const data = env.XDG_DATA_HOME ?? join(home, process.platform === 'darwin' ? 'Library' : '.local/share');
  return env.PNPM_HOME ?? join(data, 'pnpm');
}

/** Projects that lie among the system's folders, such as /opt/shop. A tool that is a git clone is none. */
export function projectsInSystem(tools: readonly string[]): string[] {
  const below = (folder: string): string[] =>
    entriesIn(folder).flatMap((entry) => (entry.isDirectory() ? join(folder, entry.name) : []));
  const candidates = ['/opt', '/usr/src', '/usr/local/src'].flatMap(below).flatMap((it) => [it, ...below(it)]);
  return candidates.filter((folder) => looksLikeProject(folder) && !tools.some((tool) => isWithin(folder, tool)));
}
