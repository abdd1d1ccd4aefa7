import { createHash } from 'node:crypto';
import * as vscode from 'vscode';
import { cleanKey, type Endpoint, isWellFormedKey, serviceUrl } from '../../core/endpoint';
import { Failure, type Service } from '../../core/failure';
import { SERVICES } from '../../core/services';
import type { Credential } from '../../core/tracker';
import { secretName } from '../names';
import { onSettingChange, setting } from '../settings';
import { existingSession, PROVIDER } from './linear-connect';

const URL_SETTINGS = { anthropic: 'anthropic.baseUrl', linear: 'linear.apiUrl' } as const;
/** Stored in place of a Linear key. No key has a space in it. */
const LINEAR_CONNECT = 'Linear Connect';
export const ALL_SERVICES: Service[] = ['anthropic', 'linear'];

/** The user's keys: SecretStorage first, then the environment. */
export interface Keys {
  /** Throws a `not_connected` failure when there is no key. */
  endpoint(service: Service): Promise<Endpoint>;
  /** The key or the Linear Connect token. `account` names it without revealing it, and outlasts a renewed token. */
  linear(): Promise<{ credential: Credential; url: string; account: string }>;
  url(service: Service): string;
  source(service: Service): Promise<'stored' | 'environment' | undefined>;
  store(service: Service, key: string): Promise<void>;
  useLinearConnect(): Promise<void>;
  forget(service: Service): Promise<void>;
  /** Every key that this window has seen, for redaction. */
  seen(): string[];
  /** A key or an address changed, here or in another window. */
  readonly onDidChange: vscode.Event<Service>;
  dispose(): void;
}

export function createKeys(secrets: vscode.SecretStorage): Keys {
  const changed = new vscode.EventEmitter<Service>();
  const fromEnvironment = (service: Service): string => cleanKey(process.env[SERVICES[service].keyVariable] ?? '');
  const seen = new Set(ALL_SERVICES.map(fromEnvironment).filter(Boolean));

  async function fromStorage(service: Service): Promise<string | undefined> {
    const key = await secrets.get(secretName(service));
    if (key && key !== LINEAR_CONNECT) seen.add(key);
    return key;
  }

  const url = (service: Service): string =>
    serviceUrl(service, setting(URL_SETTINGS[service]), process.env[SERVICES[service].urlVariable]);

  // Each key must be known for redaction, also where only the other service is used.
  for (const service of ALL_SERVICES) void fromStorage(service);
  changed.event(fromStorage);

  const subscriptions = ALL_SERVICES.flatMap((service) => [
    onSettingChange(URL_SETTINGS[service], () => changed.fire(service)),
    secrets.onDidChange(({ key }) => key === secretName(service) && changed.fire(service)),
  ]);
  subscriptions.push(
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
    async linear() {
      const { credential, owner } = await linearCredential();
      const account = createHash('sha256')
        .update(`${url('linear')} ${owner}`)
        .digest('hex')
        .slice(0, 32);
      return { credential, url: url('linear'), account };
    },
    async useLinearConnect() {
      await secrets.store(secretName('linear'), LINEAR_CONNECT);
      // Storing the same value again is no change to SecretStorage, but the token behind it is new.
      changed.fire('linear');
    },
    async endpoint(service) {
      const key = (await fromStorage(service)) ?? fromEnvironment(service);
      const { name, keyVariable } = SERVICES[service];
      if (!key) throw new Failure('not_connected', `${name} is not connected yet.`, { service });
      if (!isWellFormedKey(key)) throw new Failure('unauthorized', `${keyVariable} does not hold a key.`, { service });
      return { key, url: url(service) };
    },
    async source(service) {
      if (await fromStorage(service)) return 'stored';
      return fromEnvironment(service) ? 'environment' : undefined;
    },
    async store(service, key) {
      seen.add(key);
      await secrets.store(secretName(service), key);
    },
    forget: async (service) => secrets.delete(secretName(service)),
    seen: () => [...seen],
    onDidChange: changed.event,
    dispose: () => void vscode.Disposable.from(changed, ...subscriptions).dispose(),
  };
  return keys;
}
