import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { Failure } from '../../base/failure';
import { isWithin } from '../../base/paths';
import { dataFolder } from '../../base/storage/files';
import { statsOf } from '../../base/storage/signature';
import type { Env } from '../environment';
import { existing, isInAny, words } from './paths';

// Commands see only the parts of the home that are known to hold tools. These stay hidden even so, should a folder
// around them be the workspace, or be opened to commands.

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

const IN_SYSTEM = words(`
  /etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private /etc/kubernetes /etc/letsencrypt /etc/wireguard
  /etc/environment /etc/ssh/ssh_host_rsa_key /etc/ssh/ssh_host_ecdsa_key /etc/ssh/ssh_host_ed25519_key`);

const homeOf = (env: Env): string => env.HOME ?? homedir();

/** The real paths of the user's credential files and folders, which commands never see. */
export function credentialPaths(env: Env): string[] {
  const home = homeOf(env);
  const configs = [env.XDG_CONFIG_HOME ?? join(home, '.config'), join(home, 'Library/Application Support')];
  const named = [env.KUBECONFIG, env.GOOGLE_APPLICATION_CREDENTIALS, env.AWS_SHARED_CREDENTIALS_FILE, env.NETRC];
  return existing([
    ...IN_HOME.map((path) => join(home, path)),
    ...configs.flatMap((folder) => [...IN_CONFIG, 'Code - Insiders'].map((path) => join(folder, path))),
    ...configs.map((folder) => join(folder, 'throughline')),
    ...named,
    ...IN_SYSTEM,
    dataFolder(),
  ]);
}

/** The real path of a folder outside the workspace, or of a file, that commands may be let to read. */
export function grantable(path: string, from: string, roots: readonly string[], env: Env): string {
  const refuse = (why: string): Failure => new Failure('refused', `${path} ${why}`);
  const [real] = existing([
    resolve(
      from,
      path.replace(/^~(?=\/|$)/, () => homeOf(env)),
    ),
  ]);
  if (real === undefined) throw refuse('does not exist. Give allow a local port, or the path of a folder or a file.');
  if (existing([homeOf(env)]).some((home) => isWithin(real, home)) || /^\/(proc|dev|sys|run)(\/|$)/.test(real))
    throw refuse('holds far more than a command can need. Name the one folder that it does.');
  if (isInAny(credentialPaths(env), real))
    throw refuse('holds the user’s credentials, so it is never opened to commands. Use access "unsandboxed".');
  if (isInAny(roots, real) && statsOf(real)?.isDirectory())
    throw refuse('is in the workspace, so commands see it already.');
  return real;
}
