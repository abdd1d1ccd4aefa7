import { createAnthropicModel } from '../../../src/agent/anthropic/model';
import { createStore } from '../../../src/base/storage/store';
import { createOutbox } from '../../../src/linear/issues/outbox';
import { type Activity, type Finder, findResources } from '../../../src/resources/find';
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

export function useServices() {
  const t = useStandIns();

  /** One window of one user. Windows on one machine share `data`. */
  function open(options: Partial<Finder> & { files?: Files; data?: string; apiKey?: string } = {}) {
    const { files, data = tempFolder(), apiKey = t.linear.apiKey, ...overrides } = options;
    const repository = openRepository(files);
    const redact = async (text: string) => repository.secrets.redact(text);
    const tracker = t.connect({ credential: { kind: 'apiKey', token: apiKey }, redact });
    const store = createStore(data);
    const activities: Activity[] = [];
    const finder: Finder = {
      ...repository,
      tracker,
      store,
      model: createAnthropicModel({ key: t.anthropic.apiKey, url: t.anthropic.url }, 'claude-haiku-5-5'),
      maxSearches: 1,
      domains: { allowed: [], blocked: [] },
      limits: { usd: 1, tokens: 1_000_000 },
      onActivity: (activity) => activities.push(activity),
      ...overrides,
    };
    return {
      ...finder,
      data,
      folder: repository.folder,
      activities,
      outbox: createOutbox({ tracker, store, redact, userId: async () => apiKey }),
      saved: ({ id }: { id: string }) => readSaved(store, id),
      find: async ({ id }: { id: string }, signal = never) => findResources(finder, await tracker.issue(id), signal),
    };
  }

  return Object.assign(t, {
    open,
    addIssue: (fields: IssueFields = {}) =>
      t.workspace.addIssue({ title: 'Add CSRF prevention', description: 'The form has no token.', ...fields }),
  });
}
