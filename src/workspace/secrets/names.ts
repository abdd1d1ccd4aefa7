import { matchAnywhere } from '../../base/globs';

const ENV_FILES = [
  '.env',
  '.env[._~-]*',
  '*.env',
  '.envrc',
  '.dev.vars',
  '.dev.vars.*',
  '.flaskenv',
  '{*.env,env}.{local,dev,development,test,staging,prod,production}',
];

const KEY_FILES = [
  '*.{pem,key,p8,p12,pfx,jks,keystore,ppk,kdbx}',
  'id_{rsa,dsa,ecdsa,ed25519}*',
  '.ssh/**',
  '.gnupg/**',
  '{deploy,private,ssh}[_-]key',
];

const CREDENTIAL_FILES = [
  '{.npmrc,.pypirc,.netrc,_netrc,.pgpass,.my.cnf,.htpasswd,.git-credentials,.dockercfg,.s3cfg,.vault-token}',
  '{credentials,.credentials,.secrets,kubeconfig}',
  '{credentials,.credentials,secret,secrets,.secrets}.{json,yaml,yml,toml,ini,properties,xml,txt,csv}',
  '{secrets.*,*.secrets,*.secret,*-credentials,*_credentials}.{json,yaml,yml,toml}',
  '{service-account,service_account,serviceaccount,client_secret,*-firebase-adminsdk-}*.json',
  '{token.json,local.settings.json,key.properties,keystore.properties}',
  '{secrets,.secrets}/*.txt',
  '*.{tfvars,tfvars.json,tfstate,tfstate.backup}',
  '{.aws/**,.docker/config.json,.kube/config}',
];

// A domain in a name, as in example.com.key, does not make an example.
const SHAREABLE = /(^|[._-])(examples?|sample|template|tmpl|tpl|dist)($|[._-](?!com|org|net))|\.(pub|d\.ts)$/i;

const isKnownSecret = matchAnywhere([...ENV_FILES, ...KEY_FILES, ...CREDENTIAL_FILES]);

export const isEnvFile = matchAnywhere(ENV_FILES);

/** The user's own globs, of which a folder covers what is in it. */
export function secretGlobTest(globs: readonly string[]): (name: string) => boolean {
  const folders = globs.filter((glob) => glob.trim()).map((glob) => `${glob.trim().replace(/[\\/]$/, '')}/**`);
  return matchAnywhere([...globs, ...folders]);
}

/** The user's own globs win over the exception for examples and templates. */
export function secretNameTest(extraGlobs: readonly string[]): (name: string) => boolean {
  const isExtra = secretGlobTest(extraGlobs);
  return (name) => isExtra(name) || (isKnownSecret(name) && !SHAREABLE.test(name.slice(name.lastIndexOf('/') + 1)));
}

/** Where projects keep the keys and settings that their tests use. */
export const isFixture = matchAnywhere(['{test,tests,__tests__,spec,fixtures,__fixtures__,testdata}/**']);
