import { matchAnywhere } from '../globs';

const ENV_FILES = ['.env', '.env[._~-]*', '*.env', '.envrc', '.dev.vars', '.dev.vars.*', '.flaskenv'];

const KEY_FILES = [
  '*.{pem,key,p8,p12,pfx,jks,keystore,ppk,kdbx}',
  'id_{rsa,dsa,ecdsa,ed25519}*',
  '.ssh/**',
  '.gnupg/**',
];

const CREDENTIAL_FILES = [
  '{.npmrc,.pypirc,.netrc,_netrc,.pgpass,.my.cnf,.htpasswd,.git-credentials,.dockercfg,.s3cfg,.vault-token}',
  '{credentials,.credentials,.secrets,kubeconfig}',
  '{credentials,.credentials,secret,secrets,.secrets}.{json,yaml,yml,toml,ini,properties,xml,txt,csv}',
  '{secrets.*,*.secrets,*.secret,*-credentials,*_credentials}.{json,yaml,yml,toml}',
  '{service-account,service_account,serviceaccount,client_secret}*.json',
  '*.{tfvars,tfstate,tfstate.backup}',
  '{.aws/**,.docker/config.json,.kube/config}',
];

const SHAREABLE = /(^|[._-])(example|examples|sample|template|tmpl|tpl|dist)($|[._-])[^/]*$|\.(pub|d\.ts)$/i;

const isKnownSecret = matchAnywhere([...ENV_FILES, ...KEY_FILES, ...CREDENTIAL_FILES]);

export const isEnvFile = matchAnywhere(ENV_FILES);

/** The user's own globs win over the exception for examples and templates, and a folder covers what is in it. */
export function secretNameTest(extraGlobs: readonly string[]): (name: string) => boolean {
  const folders = extraGlobs.filter((glob) => glob.trim()).map((glob) => `${glob.trim().replace(/[\\/]$/, '')}/**`);
  const isExtra = matchAnywhere([...extraGlobs, ...folders]);
  return (name) => isExtra(name) || (isKnownSecret(name) && !SHAREABLE.test(name.slice(name.lastIndexOf('/') + 1)));
}
