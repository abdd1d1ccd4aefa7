import assert from 'node:assert/strict';
import { createArrivals } from '../../../src/resources/arrivals';
import { reserve } from '../../../src/resources/budget';
import { createInbox } from '../../../src/resources/inbox';
import { isOfferOpen, makeOffer } from '../../../src/resources/offer';
import { isStale, readSaved } from '../../../src/resources/saved';
import { resourcesComment } from '../../../src/resources/share';
import { useLinear } from '../linear/client/setup';
import { ISSUE, issueName, spend, storeWith } from './fixture';

const HOUR = 3_600_000;

describe('Resources stored in format 1', () => {
  const t = useLinear();

  it('opens an issue’s findings whole, and knows that the issue has not changed since', async () => {
    const updatedAt = '2026-12-01T10:00:00.000Z';
    const saved = {
      version: 1,
      findings: {
        at: 1,
        basis: { updatedAt, fingerprint: '7e9cf08f-d127-4379-858c-e1cc79da4907' },
        links: [{ title: 'Cheat sheet', url: 'https://owasp.example/csrf', description: '' }],
        issues: [{ id: 'other', identifier: 'ENG-2', title: 'Sign in' }],
        files: ['src/server.js'],
        versions: ['express 4.21.2'],
        remarks: ['yarn.lock could not be read, so its versions were not used.'],
      },
      spend,
      dismissed: ['src/server.js'],
    };
    const failed = { version: 1, spend: { ...spend, usd: null }, dismissed: [] };
    const store = storeWith({ [`resources/${ISSUE}.json`]: saved, 'resources/other.json': failed });

    assert.deepEqual([await readSaved(store, ISSUE), await readSaved(store, 'other')], [saved, failed]);
    assert.ok(!isStale(saved.findings, { title: issueName.title, description: 'The form has no token.', updatedAt }));
  });

  it('finds the comment that was posted', async () => {
    t.workspace.addComment(t.workspace.addIssue({ id: ISSUE }), 'Links', {
      id: '9c067a89-825f-470e-a49c-515459bb585a',
    });
    assert.equal(resourcesComment(await t.connect().issueDetail(ISSUE))?.body, 'Links');
  });

  it('counts what was spent today against the cap', async () => {
    const store = storeWith({ 'automatic-resources/spend.json': { version: 1, day: 'Tue Dec 01 2026', usd: 0.75 } });
    const reservation = await reserve({ store, dailyUsd: 1, estimateUsd: 0.1, now: () => new Date(2026, 11, 1, 12) });
    assert.equal(reservation?.usd, 0.25);
  });

  it('goes on with the issues that wait, and takes no known one for new', async () => {
    const waiting = [
      { id: 'given up', since: HOUR, attempts: 3, claimedUntil: 0 },
      { id: 'claimed', since: HOUR, attempts: 1, claimedUntil: 3 * HOUR },
      { id: 'waiting', since: HOUR, attempts: 0, claimedUntil: 0 },
    ];
    const state = { version: 1, lookedAt: HOUR, known: ['backlog', 'given up', 'claimed', 'waiting'], waiting };
    const store = storeWith({ 'automatic-resources/arrivals/me.json': state });

    const arrivals = createArrivals(store, t.connect(), 'me', () => new Date(2 * HOUR));
    await arrivals.notice(['backlog', 'new'], Infinity);
    const claimed = [await arrivals.claim(), await arrivals.claim(), await arrivals.claim()];
    assert.deepEqual(claimed, ['waiting', 'new', undefined]);
  });

  it('offers automatic mode only until that was answered', async () => {
    for (const answered of [true, false]) {
      const store = storeWith({ 'automatic-resources/offer.json': { version: 1, answered } });
      await makeOffer(store);
      assert.equal(await isOfferOpen(store), !answered);
    }
  });

  it('catches up from where the webhook server stopped', async () => {
    const [, missed] = [3, 1].map((hours) =>
      t.workspace.addIssue({ createdAt: new Date(Date.now() - hours * HOUR).toISOString() }),
    );
    const teams = { [missed.team.id]: Date.now() - 2 * HOUR };
    const store = storeWith({ 'webhook-server/me.json': { version: 1, teams } });

    const inbox = createInbox(store, t.connect(), 'me', () => true);
    const handled: string[] = [];
    await inbox.catchUp(new AbortController().signal);
    await inbox.drain(async (id) => void handled.push(id));
    assert.deepEqual(handled, [missed.id]);
  });
});
