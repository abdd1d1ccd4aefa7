import { createStore } from '../../../src/base/storage/store';
import { tempFolder } from '../../support/temp';

// The tests here hold what users have on disk, in git and in Linear, down to the file names and derived ids.
// A change of format needs a migration, not a change to them.

export const ISSUE = '11111111-1111-4111-8111-111111111111';
export const TEAM = '22222222-2222-4222-8222-222222222222';

export const issueName = { id: ISSUE, identifier: 'ENG-1', title: 'Add CSRF prevention' };
export const spend = { input: 10, output: 5, cacheRead: 3, cacheWrite: 2, searches: 1, usd: 0.25 };

export const folderWith = (documents: Record<string, unknown>) =>
  tempFolder(Object.fromEntries(Object.entries(documents).map(([path, value]) => [path, JSON.stringify(value)])));

export const storeWith = (documents: Record<string, unknown>) => createStore(folderWith(documents));
