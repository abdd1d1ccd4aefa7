import assert from 'node:assert/strict';
import { META_TITLE } from '../../../src/linear/project';
import { createArrivals, forgetArrivals } from '../../../src/resources/arrivals';
import { coverArrivals, coverIssue } from '../../../src/resources/automatic';
import { estimateUsd, reserve } from '../../../src/resources/budget';
import { findResources } from '../../../src/resources/find';
import { createInbox } from '../../../src/resources/inbox';
import { httpError, webSearch } from '../../stand-ins/anthropic';
import { finds, never, owasp, useServices } from './setup';

const HOUR = 3_600_000;

describe('Automatic resources', () => {
  const services = useServices();
  const commented = () => services.workspace.comments.map(({ issue }) => issue.title).sort();
  const researches = () => services.anthropic.requests.length;
  let hoursLater = 0;
  const now = () => new Date(Date.now() + hoursLater * HOUR);
  // The budget's day must not end in the middle of a test.
  const sinceNoon = () => new Date(2026, 11, 1, 12 + hoursLater);

  beforeEach(() => {
    hoursLater = 0;
    services.anthropic.respondWith(() => finds(owasp));
  });

  /** A window in which the mode has just been turned on. */
  async function turnOn({ posts = true, dailyUsd = 1, ...options }: Record<string, never | unknown> = {}) {
    const window = services.open(options);
    const { store, tracker } = window;
    const arrivals = createArrivals(store, tracker, 'user', now);
    const budget = {
      store,
      now: sinceNoon,
      dailyUsd: Number(dailyUsd),
      estimateUsd: estimateUsd('claude-haiku-5-5', {}, 1),
    };
    const find = async (issue, usd) => findResources(await window.finder(usd), issue, never);
    async function sync(maxAgeMs = 0) {
      const assigned = await tracker.assignedIssues();
      await arrivals.notice(
        assigned.map(({ id }) => id),
        maxAgeMs,
      );
      return coverArrivals({ tracker, budget, find, outbox: posts ? window.outbox : undefined }, arrivals, never);
    }
    await sync();
    return { ...window, arrivals, budget, sync };
  }

  it('covers issues newly created by me or assigned to me, once, and never the backlog', async () => {
    const teammate = services.workspace.addUser();
    const backlog = services.addIssue({ title: 'Backlog' });
    services.addIssue({ title: 'Created just before', assignee: null });
    const theirs = services.addIssue({ title: 'Assigned', assignee: teammate, creator: teammate });
    const window = await turnOn();
    await window.sync();
    assert.equal(researches(), 0);

    services.workspace.updateIssue(backlog, { state: 'In Progress' });
    services.workspace.updateIssue(theirs, { assignee: services.workspace.viewer });
    services.addIssue({ title: 'Created', assignee: teammate });
    services.addIssue({ title: 'Not mine', assignee: teammate, creator: teammate });
    await window.sync();
    await window.sync();
    assert.deepEqual([commented(), researches()], [['Assigned', 'Created'], 2]);
  });

  it('does not take an old issue of mine that is reopened or restored for a new one', async () => {
    const createdAt = '2020-01-01T00:00:00.000Z';
    const closed = services.addIssue({ createdAt, state: 'Done' });
    const archived = services.addIssue({ createdAt });
    services.workspace.archiveIssue(archived);
    const window = await turnOn();
    services.workspace.updateIssue(closed, { state: 'Todo' });
    await window.arrivals.notice([closed.id, archived.id], 0);
    assert.equal(await window.arrivals.claim(), undefined);
  });

  it('leaves a planned project’s META issue alone', async () => {
    const window = await turnOn();
    for (const title of ['Feature', META_TITLE]) services.addIssue({ title, assignee: null });
    await window.sync();
    assert.deepEqual([commented(), researches()], [['Feature'], 1]);
  });

  it('does not let one webhook’s issue that keeps failing hold up the others', async () => {
    const { store, tracker } = services.open();
    const inbox = createInbox(store, tracker, 'user', undefined);
    const covered: string[] = [];
    const cover = async (id: string) => void covered.push(id === 'failing' ? assert.fail('Server error') : id);
    for (const id of ['failing', 'fine']) inbox.add(id);
    for (let round = 0; round < 2; round++) await assert.rejects(inbox.drain(cover), /Server error/);
    assert.deepEqual(covered, ['fine']);
  });

  it('does not take a half-loaded list for the whole backlog', async () => {
    const { id } = services.addIssue({ createdAt: '2020-01-01T00:00:00.000Z' });
    const { store, tracker } = services.open();
    const arrivals = createArrivals(store, tracker, 'user', now);
    await arrivals.notice([], 0);
    await arrivals.notice([id], 0);
    assert.equal(await arrivals.claim(), undefined);
  });

  it('counts what arrived while it was off, or during a long absence, as backlog', async () => {
    const window = await turnOn();
    await forgetArrivals(window.store);
    services.addIssue();
    await window.sync();
    services.addIssue();
    hoursLater = 8 * 24;
    await window.sync();
    await window.sync();
    assert.equal(researches(), 0);
  });

  it('only finds, unless posting was chosen', async () => {
    const window = await turnOn({ posts: false });
    const issue = services.addIssue();
    await window.sync();
    assert.deepEqual([(await window.saved(issue)).findings!.links.length, commented()], [1, []]);
  });

  it('pays once and posts once with two windows', async () => {
    const first = await turnOn();
    const second = await turnOn({ data: first.data });
    for (const title of ['A', 'B', 'C']) services.addIssue({ title });
    await Promise.all([first.sync(), second.sync()]);
    assert.deepEqual([commented(), researches()], [['A', 'B', 'C'], 3]);
  });

  it('posts once when its creator and its assignee both have the mode on', async () => {
    const teammate = services.workspace.addUser();
    const [mine, theirs] = [await turnOn(), await turnOn({ apiKey: teammate.apiKey })];
    services.addIssue({ title: 'Raced', assignee: teammate });
    await Promise.all([mine.sync(), theirs.sync()]);
    const paid = researches();

    services.addIssue({ title: 'In turn', assignee: teammate });
    await mine.sync();
    await theirs.sync();
    assert.deepEqual([commented(), researches()], [['In turn', 'Raced'], paid + 1]);
  });

  it('stays under the daily cap, and goes on the next day', async () => {
    const window = await turnOn({ dailyUsd: 0.03 });
    const issues = [1, 2, 3].map(() => services.addIssue());
    for (let sync = 0; sync < 4; sync++) assert.deepEqual(await window.sync(), { reason: 'capped' });
    const spent = await Promise.all(issues.map(async (issue) => (await window.saved(issue)).spend.usd!));
    assert.ok(spent.reduce((sum, usd) => sum + usd) <= 0.03);
    assert.equal(researches(), 2);

    hoursLater = 25;
    assert.equal(await window.sync(), undefined);
    assert.equal(commented().length, 3);
  });

  it('shares the cap between windows that start together, and spends nothing under a cap of 0', async () => {
    const { budget } = await turnOn({ dailyUsd: 0.02 });
    assert.equal(await reserve({ ...budget, dailyUsd: 0 }), undefined);
    const reservations = await Promise.all([1, 2, 3].map(() => reserve(budget)));
    assert.equal(reservations.filter(Boolean).length, 1);
  });

  it('counts nothing against the cap for research that could not start', async () => {
    const { tracker, budget } = await turnOn();
    const automation = { tracker, budget, outbox: undefined, find: () => Promise.reject(new Error('No repository')) };
    await assert.rejects(coverIssue(automation, services.addIssue().id, never), /No repository/);
    assert.equal((await reserve({ ...budget, estimateUsd: budget.dailyUsd }))?.usd, budget.dailyUsd);
  });

  it('will not run on a model whose price is unknown', () => {
    assert.throws(() => estimateUsd('claude-unlisted', {}, 1), /throughline\.prices/);
  });

  it('takes over from a window that died, once its claim has run out', async () => {
    const window = await turnOn();
    await window.arrivals.notice([services.addIssue().id], 0);
    await window.arrivals.claim();
    await window.sync();
    assert.equal(researches(), 0);
    hoursLater = 1;
    await window.sync();
    assert.equal(commented().length, 1);
  });

  it('tries a failing issue three times, and does not let it hold up the next', async () => {
    services.anthropic.respondWith(({ messages }) =>
      JSON.stringify(messages).includes('Failing') ? [webSearch('q', 'unavailable'), 'Sorry.'] : finds(owasp),
    );
    const window = await turnOn();
    services.addIssue({ title: 'Failing' });
    assert.match((await window.sync())!['failure'].message, /^ENG-1: Web search is unavailable/);
    services.addIssue({ title: 'Fine' });
    for (; hoursLater < 6; hoursLater++) await window.sync();
    assert.deepEqual([commented(), researches()], [['Fine'], 4]);
  });

  it('keeps an issue waiting for as long as the key is wrong', async () => {
    const window = await turnOn();
    services.addIssue();
    services.anthropic.script(...Array(4).fill(httpError(401)));
    for (let sync = 0; sync < 5; sync++) await window.sync();
    assert.equal(commented().length, 1);
  });

  it('skips an issue that was closed or removed while it waited, and reuses links found by hand', async () => {
    const window = await turnOn();
    const [closed, purged, byHand] = ['Closed', 'Purged', 'By hand'].map((title) => services.addIssue({ title }));
    await window.arrivals.notice([], 0);
    services.workspace.updateIssue(closed, { state: 'Canceled' });
    services.workspace.purgeIssue(purged);
    await window.find(byHand);
    assert.equal(await window.sync(), undefined);
    assert.deepEqual([commented(), researches()], [['By hand'], 1]);
  });

  it('costs Linear no request when it has looked recently', async () => {
    const { arrivals } = await turnOn();
    const before = services.linear.requests.length;
    await arrivals.notice([], HOUR);
    assert.equal(services.linear.requests.length, before);
  });
});
