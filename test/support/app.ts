import { basename, join } from 'node:path';
import { contributes } from '../../package.json';
import { createApp } from '../../src/app/app';
import { Failure } from '../../src/base/failure';
import { checkSetting } from '../../src/base/settings';
import { createStore } from '../../src/base/storage/store';
import { repositoryRoot } from './paths';
import { cleanEnv, tempFolder } from './temp';

const declared = Object.assign({}, ...[contributes.configuration].flat().map(({ properties }) => properties));
export const missing = (service: string) => () =>
  Promise.reject(new Failure('not_connected', `${service} is not connected yet.`));

/** The product as a host puts it together, with the default settings. A service that is not given has no key. */
export function testApp(
  folders: string[],
  { settings = {}, anthropic = undefined, buffers = undefined, store = createStore(tempFolder()), ...credentials } = {},
) {
  const roots = folders.map((path) => ({ name: basename(path), path }));
  return createApp({
    settings: (key) => checkSetting(key, settings[key] ?? declared[`throughline.${key}`].default),
    credentials: {
      endpoint: anthropic ? () => ({ key: anthropic.apiKey, url: anthropic.url }) : missing('Anthropic'),
      tracker: missing('Linear'),
      outbox: missing('Linear'),
      seen: () => (anthropic ? [anthropic.apiKey] : []),
      env: () => cleanEnv(),
      ...credentials,
    },
    roots: () => roots,
    buffers,
    store,
    dist: join(repositoryRoot, 'dist'),
  });
}
