import { cleanKey, type Endpoint, isWellFormedKey, serviceUrl } from '../base/connections/endpoint';
import { anthropicHeaders, keyIn, secretsInHeaders } from '../base/connections/gateway';
import { createNetwork, type Network, NETWORK_VARIABLES } from '../base/connections/network';
import { GATEWAY_VARIABLES, SERVICES } from '../base/connections/services';
import { Failure, type Service } from '../base/failure';
import type { Setting } from '../base/settings';
import { GITHUB_VARIABLES, type GitHubCredentials } from '../github/access';
import type { LinearApp } from '../linear/client/app-token';
import { UsageError } from './arguments';
import type { Screen } from './terminal/screen';
import { readUserFile } from './user-files';

export interface Keys {
  /** Throws a `not_connected` failure that names the variable. */
  endpoint(service: Service): Endpoint;
  has(service: Service): boolean;
  /** Where the key for a service comes from. */
  variableFor(service: Service): string;
  network: Network;
  github: GitHubCredentials;
  env(): NodeJS.ProcessEnv;
  /** Every key that this process was given, for redaction. */
  seen(): string[];
  /** Throws a `not_connected` failure too. */
  webhookSecret(): string;
  /** The app that this command acts as in Linear, if it may and has been given one. `doctor` asks as if it might. */
  linearApp(may?: boolean): (LinearApp & Omit<Endpoint, 'key'>) | undefined;
  defaultTeam: string | undefined;
}

const WEBHOOK_SECRET = 'LINEAR_WEBHOOK_SECRET';
const APP = { id: 'LINEAR_CLIENT_ID', secret: 'LINEAR_CLIENT_SECRET' };
const KEY_VARIABLES = [
  ...Object.values(SERVICES).map(({ keyVariable }) => keyVariable),
  GATEWAY_VARIABLES.token,
  WEBHOOK_SECRET,
  APP.secret,
];
const VARIABLES = [
  ...KEY_VARIABLES,
  ...Object.values(SERVICES).map(({ urlVariable }) => urlVariable),
  GATEWAY_VARIABLES.headers,
  GATEWAY_VARIABLES.workspaceId,
  ...NETWORK_VARIABLES,
  ...GITHUB_VARIABLES,
  'LINEAR_TEAM_ID',
  APP.id,
];

/**
 * The environment, and under it the one file that the user named. A repository's own .env is never read, since it
 * could send the user's key to another address. Of the file, commands get only the proxy and the certificates.
 */
export async function readKeys(
  envFile: string | undefined,
  screen: Screen,
  setting: Setting,
  mayBeApp: boolean,
): Promise<Keys> {
  const file = envFile === undefined ? {} : await readEnvFile(envFile);
  const given = (name: string): string[] => [process.env[name], file[name]].flatMap((value) => value?.trim() || []);
  for (const name of VARIABLES.filter((it) => new Set(given(it)).size > 1)) {
    screen.warn(`${name} is set in the environment, so the one in ${envFile ?? ''} is not used.`);
  }
  const variable = (name: string): string | undefined => given(name).at(0);
  const keyFor = (service: Service): ReturnType<typeof keyIn> =>
    keyIn(variable, service, variable(SERVICES[service].urlVariable));
  const seen = [
    ...KEY_VARIABLES.flatMap(given).map(cleanKey).filter(Boolean),
    ...given(GATEWAY_VARIABLES.headers).flatMap(secretsInHeaders),
  ];
  const network = createNetwork(() => ({
    variables: variable,
    proxy: setting('network.proxy'),
    noProxy: setting('network.noProxy'),
    certificates: setting('network.certificates'),
  }));

  const hasApp = Object.values(APP).some(variable);
  const isApp = mayBeApp && hasApp;

  return {
    network,
    github: { variable },
    env: () => ({ ...process.env, ...network.variables() }),
    variableFor: (service) =>
      isApp && service === 'linear' ? `${APP.id} and ${APP.secret}` : keyFor(service).variable,
    has: (service) => keyFor(service).key !== '',
    seen: () => seen,
    defaultTeam: given('LINEAR_TEAM_ID')[0],
    linearApp(may = mayBeApp) {
      if (!may || !hasApp) return undefined;
      const [clientId, clientSecret] = Object.values(APP).map((name) => {
        const value = cleanKey(variable(name) ?? '');
        if (value) return value;
        throw new Failure('not_connected', `${name} is not set. An app needs both ${APP.id} and ${APP.secret}.`);
      }) as [string, string];
      return {
        clientId,
        clientSecret,
        url: serviceUrl('linear', ...given(SERVICES.linear.urlVariable)),
        fetch: network.fetch,
      };
    },
    webhookSecret() {
      const [secret] = given(WEBHOOK_SECRET);
      if (secret) return secret;
      throw new Failure(
        'not_connected',
        `${WEBHOOK_SECRET} is not set. Copy the signing secret from the webhook in Linear.`,
      );
    },
    endpoint(service) {
      const { urlVariable, keysPage } = SERVICES[service];
      const { key, variable: keyVariable } = keyFor(service);
      if (!key) {
        const where = envFile === undefined ? 'export it, or name its file with --env-file' : `add it to ${envFile}`;
        throw new Failure('not_connected', `${keyVariable} is not set. Get a key at ${keysPage}, then ${where}.`);
      }
      if (!isWellFormedKey(key)) {
        throw new Failure('unauthorized', `${keyVariable} has a space or another character that no key has.`);
      }
      const endpoint = { key, url: serviceUrl(service, ...given(urlVariable)), fetch: network.fetch };
      if (service !== 'anthropic') return endpoint;
      const workspaceId = variable(GATEWAY_VARIABLES.workspaceId) ?? setting('anthropic.workspaceId');
      return { ...endpoint, headers: anthropicHeaders(variable, workspaceId) };
    },
  };
}

async function readEnvFile(path: string): Promise<Record<string, string | undefined>> {
  const text = await readUserFile(path);
  if (text === undefined) throw new UsageError(`--env-file names ${path}, which does not exist.`);
  return (await import('dotenv')).default.parse(text);
}
