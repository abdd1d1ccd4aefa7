import type { Credentials } from '../../../src/app/app';
import { finderOf } from '../../../src/app/options';
import type { Settings } from '../../../src/base/settings';
import { createStore } from '../../../src/base/storage/store';
import { createOutbox } from '../../../src/linear/issues/outbox';
import { type Activity, findResources } from '../../../src/resources/find';
import { readSaved } from '../../../src/resources/saved';
import { type Page, toolUse, webSearch } from '../../stand-ins/anthropic';
import type { IssueFields } from '../../stand-ins/linear/workspace';
import { testApp } from '../../support/app';
import { type Files, tempFolder } from '../../support/temp';
import { useStandIns } from '../stand-ins/setup';

export const owasp = { url: 'https://owasp.example/csrf', title: 'CSRF Prevention Cheat Sheet' };
export const express = { url: 'https://docs.express.example/4x/security', title: 'Express security' };
export const invented = { url: 'https://invented.example/guide', title: 'A guide that no search found' };

export const search = (...pages: Page[]) => webSearch('express 4 csrf', pages);
export const submit = (...pages: (Page & { description?: string })[]) =>
  toolUse('submit_resources', { resources: pages.map((page) => ({ description: 'It helps.', ...page })) });
export const finds = (...pages: Page[]) => [search(...pages), submit(...pages)];
export const never = new AbortController().signal;

/** With no files given there is no root, as in an untrusted window. */
export function openRepository(files?: Files, extraGlobs: string[] = []) {
  const folder = files && tempFolder(files);
  const { workspace, secrets } = testApp(folder ? [folder] : [], { settings: { secretFiles: extraGlobs } });
  return { workspace, secrets, folder };
}

const SETTINGS = {
  'resources.model': 'claude-haiku-5-5',
  'resources.maxSearches': 1,
  'limits.usd': 1,
  'limits.tokens': 1_000_000,
};

interface WindowOptions extends Partial<Credentials> {
  files?: Files;
  data?: string;
  apiKey?: string;
  settings?: Partial<Settings>;
}

export function useServices() {
  const t = useStandIns();

  /** One window of one user. Windows on one machine share `data`. */
  function open({
    files,
    data = tempFolder(),
    apiKey = t.linear.apiKey,
    settings,
    ...credentials
  }: WindowOptions = {}) {
    const folder = files && tempFolder(files);
    const store = createStore(data);
    const redact = async (text: string) => app.secrets.redact(text);
    const tracker = t.connect({ credential: { kind: 'apiKey', token: apiKey }, redact });
    const outbox = createOutbox({ tracker, store, redact, userId: async () => apiKey });
    const app = testApp(folder ? [folder] : [], {
      settings: { ...SETTINGS, ...settings },
      store,
      anthropic: t.anthropic,
      tracker: async () => tracker,
      outbox: async () => outbox,
      ...credentials,
    });
    const activities: Activity[] = [];
    const finder = async (usd?: number) => ({
      ...(await finderOf(app, usd)),
      onActivity: (activity: Activity) => activities.push(activity),
    });
    return {
      ...{ app, store, data, folder, tracker, outbox, finder, activities },
      secrets: app.secrets,
      workspace: app.workspace,
      saved: ({ id }: { id: string }) => readSaved(store, id),
      find: async ({ id }: { id: string }, signal = never) =>
        findResources(await finder(), await tracker.issue(id), signal),
    };
  }

  return Object.assign(t, {
    open,
    addIssue: (fields: IssueFields = {}) =>
      t.workspace.addIssue({ title: 'Add CSRF prevention', description: 'The form has no token.', ...fields }),
  });
}
