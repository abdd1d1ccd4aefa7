import * as vscode from 'vscode';
import { cleanKey, type Endpoint, isWellFormedKey, serviceUrl } from '../../base/connections/endpoint';
import { anthropicHeaders, keyIn, secretsInHeaders, type Variables } from '../../base/connections/gateway';
import { GATEWAY_VARIABLES, SERVICES } from '../../base/connections/services';
import { sha256 } from '../../base/digest';
import { Failure, type Service } from '../../base/failure';
import type { Credential } from '../../linear/tracker';
import { secretName } from '../names';
import { onSettingChange, setting } from '../settings';
import { existingSession, PROVIDER } from './linear-connect';
import { createEditorNetwork, type EditorNetwork } from './network';

const URL_SETTINGS = { anthropic: 'anthropic.baseUrl', linear: 'linear.apiUrl' } as const;
/** Stored in place of a Linear key. No key has a space in it. */
const LINEAR_CONNECT = 'Linear Connect';
const HEADERS_SECRET = 'anthropic.headers';
export const ALL_SERVICES: Service[] = ['anthropic', 'linear'];

/** The user's keys: SecretStorage first, then the environment. */
export interface Keys {
  /** Throws a `not_connected` failure when there is no key. */
  endpoint(service: Service): Promise<Endpoint>;
  /** For testing a key, or a workspace id, that is not kept yet. */
  endpointWith(service: Service, key: string, workspaceId?: string): Promise<Endpoint>;
  /** The key in use, which is empty if there is none, and its variable if it is not a stored one. */
  find(service: Service): Promise<{ key: string; variable?: string }>;
  /** The key or the Linear Connect token. `account` names it without revealing it, and outlasts a renewed token. */
  linear(): Promise<{ credential: Credential; url: string; account: string }>;
  url(service: Service): string;
  has(service: Service): Promise<boolean>;
  store(service: Service, key: string): Promise<void>;
  /** The stored ones, one `Name: Value` to a line. */
  gatewayHeaders(): Promise<string>;
  storeGatewayHeaders(text: string): Promise<void>;
  useLinearConnect(): Promise<void>;
  forget(service: Service): Promise<void>;
  /** Every key that this window has seen, for redaction. */
  seen(): string[];
  network: EditorNetwork;
  /** A key, an address or the way there changed, here or in another window. */
  readonly onDidChange: vscode.Event<Service>;
  dispose(): void;
}

export function createKeys(secrets: vscode.SecretStorage): Keys {
  const changed = new vscode.EventEmitter<Service>();
  const network = createEditorNetwork();
  const variable: Variables = (name) => process.env[name];
  const keyVariables = [...ALL_SERVICES.map((service) => SERVICES[service].keyVariable), GATEWAY_VARIABLES.token];
  const seen = new Set([
    ...keyVariables.map((name) => cleanKey(variable(name) ?? '')).filter(Boolean),
    ...secretsInHeaders(variable(GATEWAY_VARIABLES.headers)),
  ]);

  async function gatewayHeaders(): Promise<string> {
    const text = (await secrets.get(HEADERS_SECRET)) ?? '';
    for (const value of secretsInHeaders(text)) seen.add(value);
    return text;
  }

  async function fromStorage(service: Service): Promise<string | undefined> {
    const key = await secrets.get(secretName(service));
    if (key && key !== LINEAR_CONNECT) seen.add(key);
    return key;
  }

  const address = (service: Service): string | undefined =>
    setting(URL_SETTINGS[service]).trim() || variable(SERVICES[service].urlVariable);
  const url = (service: Service): string => serviceUrl(service, address(service));

  // Each key must be known for redaction, also where only the other service is used.
  for (const service of ALL_SERVICES) void fromStorage(service);
  void gatewayHeaders();
  changed.event((service) => Promise.all([fromStorage(service), gatewayHeaders()]));

  const subscriptions = ALL_SERVICES.flatMap((service) => [
    onSettingChange(URL_SETTINGS[service], () => changed.fire(service)),
    secrets.onDidChange(({ key }) => key === secretName(service) && changed.fire(service)),
    network.onDidChange(() => changed.fire(service)),
  ]);
  subscriptions.push(
    onSettingChange('anthropic.workspaceId', () => changed.fire('anthropic')),
    secrets.onDidChange(({ key }) => key === HEADERS_SECRET && changed.fire('anthropic')),
    vscode.authentication.onDidChangeSessions(({ provider }) => provider.id === PROVIDER && changed.fire('linear')),
  );

  async function linearCredential(): Promise<{ credential: Credential; owner: string }> {
    if ((await fromStorage('linear')) !== LINEAR_CONNECT) {
      const { key } = await keys.endpoint('linear');
      return { credential: { kind: 'apiKey', token: key }, owner: key };
    }
    const session = await existingSession();
    if (!session) throw new Failure('not_connected', 'You are signed out of Linear Connect.', { service: 'linear' });
    seen.add(session.accessToken);
    return { credential: { kind: 'oauth', token: session.accessToken }, owner: session.account.id };
  }

  const keys: Keys = {
    url,
    network,
    gatewayHeaders,
    storeGatewayHeaders: async (text) => (text ? secrets.store(HEADERS_SECRET, text) : secrets.delete(HEADERS_SECRET)),
    async linear() {
      const { credential, owner } = await linearCredential();
      const account = sha256(`${url('linear')} ${owner}`).slice(0, 32);
      return { credential, url: url('linear'), account };
    },
    async useLinearConnect() {
      await secrets.store(secretName('linear'), LINEAR_CONNECT);
      // Storing the same value again is no change to SecretStorage, but the token behind it is new.
      changed.fire('linear');
    },
    async find(service) {
      const key = await fromStorage(service);
      return key ? { key } : keyIn(variable, service, address(service));
    },
    async endpoint(service) {
      const { name, keyVariable } = SERVICES[service];
      const { key, variable: from = keyVariable } = await keys.find(service);
      if (!key) throw new Failure('not_connected', `${name} is not connected yet.`, { service });
      if (!isWellFormedKey(key)) throw new Failure('unauthorized', `${from} does not hold a key.`, { service });
      return keys.endpointWith(service, key);
    },
    async endpointWith(service, key, workspaceId) {
      const endpoint = { key, url: url(service), fetch: network.fetch };
      if (service !== 'anthropic') return endpoint;
      const id = (workspaceId ?? setting('anthropic.workspaceId')) || variable(GATEWAY_VARIABLES.workspaceId);
      return { ...endpoint, headers: anthropicHeaders(variable, id, await gatewayHeaders()) };
    },
    has: async (service) => (await keys.find(service)).key !== '',
    async store(service, key) {
      seen.add(key);
      await secrets.store(secretName(service), key);
    },
    async forget(service) {
      await secrets.delete(secretName(service));
      if (service === 'anthropic') await secrets.delete(HEADERS_SECRET);
    },
    seen: () => [...seen],
    onDidChange: changed.event,
    dispose: () => void vscode.Disposable.from(changed, network, ...subscriptions).dispose(),
  };
  return keys;
}
