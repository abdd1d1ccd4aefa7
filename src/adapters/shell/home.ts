import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import type { Env } from './environment';

const words = (list: string): string[] => list.trim().split(/\s+/);

// Start-up files and histories are here because people export and paste keys in them.
const IN_HOME = words(`
  .ssh .gnupg .aws .azure .kube .docker .oci .terraform.d .pulumi .password-store .1password .vault-token
  .netrc .npmrc .pypirc .pgpass .my.cnf .s3cfg .boto .git-credentials .env .envrc .secrets
  .cargo/credentials .cargo/credentials.toml .gem/credentials .composer/auth.json .m2/settings-security.xml
  .claude .claude.json .anthropic .codex .gemini .cache/huggingface/token
  .bashrc .bash_profile .profile .zshrc .zshenv .zprofile
  .bash_history .zsh_history .python_history .node_repl_history .psql_history .mysql_history
  .mozilla .thunderbird .pki .local/share/keyrings .local/share/kwalletd .local/share/fish
  .local/share/code-server/User .vscode-server/data Library/Keychains Library/Cookies Library/Safari`);

const IN_CONFIG = words(`
  gh glab-cli hub gcloud doctl op rclone sops stripe configstore anthropic github-copilot git/credentials fish
  composer/auth.json pypoetry/auth.toml containers/auth.json code-server Code Cursor VSCodium
  google-chrome chromium microsoft-edge BraveSoftware Google/Chrome Firefox Slack`);

export function credentialPaths(home: string, env: Env): string[] {
  const configs = [env.XDG_CONFIG_HOME ?? join(home, '.config'), join(home, 'Library/Application Support')];
  const named = [env.KUBECONFIG, env.GOOGLE_APPLICATION_CREDENTIALS, env.AWS_SHARED_CREDENTIALS_FILE, env.NETRC];
  return [
    ...IN_HOME.map((path) => join(home, path)),
    ...configs.flatMap((folder) => [...IN_CONFIG, 'Code - Insiders'].map((path) => join(folder, path))),
    ...named.filter((path) => path !== undefined),
  ];
}

/** Where package managers keep what they download. Their settings and installed programs stay read-only. */
export function packageCaches(home: string, env: Env, npmCache: string | undefined): string[] {
  const at = (...paths: string[]): string[] => paths.map((path) => join(home, path));
  const cache = env.XDG_CACHE_HOME ?? join(home, process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  const cached = (...names: string[]): string[] => names.map((name) => join(cache, name));
  const cargo = env.CARGO_HOME ?? join(home, '.cargo');
  const go = env.GOPATH ?? join(home, 'go');
  const gradle = env.GRADLE_USER_HOME ?? join(home, '.gradle');

  // The first of each is made if the program is installed, since it cannot make the folder from inside the sandbox.
  const byProgram: Record<string, string[][]> = {
    npm: [[npmCache ?? join(home, '.npm')], cached('node-gyp', 'node/corepack', 'prisma')],
    pnpm: [
      [join(env.PNPM_HOME ?? join(home, '.local/share/pnpm'), 'store'), ...cached('pnpm')],
      at('Library/pnpm/store'),
    ],
    yarn: [[...cached('yarn'), ...at('.yarn/berry')], cached('Yarn')],
    bun: [at('.bun/install/cache')],
    deno: [cached('deno')],
    pip3: [[env.PIP_CACHE_DIR ?? join(cache, 'pip')]],
    uv: [[env.UV_CACHE_DIR ?? join(env.XDG_CACHE_HOME ?? join(home, '.cache'), 'uv')]],
    poetry: [cached('pypoetry')],
    cargo: [
      [join(cargo, 'registry'), join(cargo, 'git')],
      ['.package-cache', '.global-cache'].map((it) => join(cargo, it)),
    ],
    go: [[env.GOMODCACHE ?? join(go, 'pkg/mod'), join(go, 'pkg/sumdb'), env.GOCACHE ?? join(cache, 'go-build')]],
    mvn: [at('.m2/repository')],
    gradle: [['caches', 'wrapper', 'daemon', 'native', '.tmp'].map((it) => join(gradle, it))],
    composer: [cached('composer')],
    dotnet: [at('.nuget/packages')],
  };

  return Object.entries(byProgram).flatMap(([program, [needed = [], optional = []]]) => {
    if (which.sync(program, { path: env.PATH, nothrow: true })) needed.forEach(tryToMake);
    return [...needed, ...optional];
  });
}

/** A home folder that is read-only must not stop commands that need no cache. */
function tryToMake(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch {
    return;
  }
}
