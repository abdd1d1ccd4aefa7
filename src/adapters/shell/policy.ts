import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { isWithin } from '../disk/guard';
import { dataFolder } from '../files';
import { type Env, withoutCredentials } from './environment';
import { gitSettings, type Repository, repositoryOf } from './git';
import { credentialPaths, packageCaches } from './home';
import type { Order, SandboxOrder } from './orders';
import { holdsNpmCredentials, npmCacheOf, npmSettingsWithoutCredentials, registryHosts, userNpmrc } from './registries';

/** Settings from which an editor or another agent starts programs. */
const EDITOR_SETTINGS = ['.vscode', '.idea', '.zed', '.cursor', '.claude', '.mcp.json'];

/** What one command may do. Every path is real and exists. Whatever is not named can be read but not written. */
export interface Policy {
  writable: string[];
  /** Within the writable folders. */
  readOnly: string[];
  hidden: string[];
  /** Within the hidden folders. */
  readable: string[];
  hosts: string[];
  env: Env;
  repositories: Repository[];
}

function existing(paths: readonly string[]): string[] {
  return [
    ...new Set(paths.filter((path) => isAbsolute(path) && existsSync(path)).map((it) => realpathSync.native(it))),
  ];
}

export function policyFor({ env, extraEnv, folder }: Order, sandbox: SandboxOrder, scratch: string): Policy {
  const home = homedir();
  const repositories = sandbox.roots.flatMap((root) => repositoryOf(root) ?? []);
  const gitDirs = repositories.map(({ commonDir }) => commonDir);
  const canCommit = sandbox.git === 'writable';

  // A project's .npmrc is mostly plain settings, which npm needs. One with a token is hidden, and npm gets the rest.
  const secret = sandbox.hidden.filter((file) => basename(file) !== '.npmrc' || holdsNpmCredentials(file));
  const projectNpmrcs = secret.filter((file) => basename(file) === '.npmrc' && isWithin(dirname(file), folder));
  const npmrc = join(scratch, 'npmrc');
  writeFileSync(npmrc, npmSettingsWithoutCredentials([userNpmrc(home, env), ...projectNpmrcs]));

  const caches = packageCaches(home, env, npmCacheOf(home, env));
  return {
    writable: existing([...sandbox.roots, sandbox.temp, ...caches, ...(canCommit ? gitDirs : [])]),
    readOnly: existing([
      ...sandbox.readOnly,
      ...sandbox.roots.flatMap((root) => EDITOR_SETTINGS.map((name) => join(root, name))),
      ...(canCommit ? gitDirs.flatMap(gitSettings) : gitDirs),
      ...repositories.map(({ top }) => join(top, '.git')).filter((dotGit) => !gitDirs.includes(dotGit)),
    ]),
    hidden: existing([...secret, ...credentialPaths(home, env), userNpmrc(home, env), dataFolder()]),
    readable: existing([...gitDirs, ...sandbox.roots]),
    hosts: ['localhost', '127.0.0.1', '[::1]', ...registryHosts(home, env), ...sandbox.hosts],
    env: { ...withoutCredentials(env), npm_config_userconfig: npmrc, NPM_CONFIG_USERCONFIG: npmrc, ...extraEnv },
    repositories,
  };
}

/**
 * On Linux, a socket can be used wherever it can be seen, and those of Docker, the editor or an SSH agent lead out of
 * the sandbox. So the command gets an empty /tmp and /run, and the sockets that are open elsewhere are hidden too.
 */
export function isolateFromHost(policy: Policy, scratch: string): Policy {
  const { env } = policy;
  const shared = ['/tmp', '/var/tmp', '/run', '/var/run', '/mnt/wsl', '/mnt/wslg', tmpdir(), env.XDG_RUNTIME_DIR ?? ''];
  const emptied = existing(shared);
  const isEmptied = (path: string): boolean => emptied.some((folder) => isWithin(folder, path));
  const isWritable = (it: string): boolean => policy.writable.some((folder) => isWithin(folder, it));
  const sockets = Array.from(
    readFileSync('/proc/net/unix', 'utf8').matchAll(/ \d+ (\/.*)$/gm),
    ([, path = '']) => path,
  );

  // Version managers put links to their programs there, and the editor itself can run from there.
  const path = (env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => (isEmptied(folder) && !isWritable(folder) ? existing([folder]) : [folder]));
  const installed = [...path, dirname(process.execPath)].map((it) => (basename(it) === 'bin' ? dirname(it) : it));
  const certificates = [env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE].filter((file) => file !== undefined);
  const tops = policy.repositories.map(({ top }) => top);
  const needed = existing(
    [...installed, ...certificates, ...tops, __dirname, homedir(), scratch].filter((it) => !isWritable(it)),
  );

  const restored = needed.filter((it) => isEmptied(it) && !emptied.includes(it));
  // The runtime lays a restored folder over the writable ones in it. Hiding those makes it restore them again, on top.
  const buried = policy.writable.filter((it) => restored.some((folder) => isWithin(folder, it)));

  return {
    ...policy,
    hidden: [...policy.hidden, ...emptied, ...buried, ...existing(sockets)],
    readable: [...policy.readable, ...restored],
    env: { ...env, PATH: path.join(delimiter) },
  };
}
