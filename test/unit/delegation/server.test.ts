import assert from 'node:assert/strict';
import { escapeOutsideCode } from '../../../src/base/markdown';
import { createStore } from '../../../src/base/storage/store';
import { untilAborted } from '../../../src/base/waiting';
import { createAdmission } from '../../../src/delegation/admission';
import { textOfInputs } from '../../../src/delegation/inputs';
import { createDelegationServer, type ServerOptions } from '../../../src/delegation/server';
import type { Turn } from '../../../src/delegation/turn';
import type { Session } from '../../stand-ins/linear/agents';
import { eventually } from '../../support/eventually';
import { tempFolder } from '../../support/temp';
import { assertFails, times, useLinear } from '../linear/client/setup';

const said = (session: Session, ...types: string[]) =>
  session.activities.filter(({ content }) => types.includes(content.type)).map(({ content }) => content.body);
const answers = (session: Session) => said(session, 'response', 'error', 'elicitation');

describe('Linear’s agent sessions', () => {
  const t = useLinear();
  const stops: AbortController[] = [];
  afterEach(() => {
    for (const stop of stops.splice(0)) stop.abort();
    assert.deepEqual(t.workspace.agents.rejections, []);
  });

  const asApp = (clientSecret = t.linear.app.LINEAR_CLIENT_SECRET) =>
    t.connect({ credential: { kind: 'app', clientId: t.linear.app.LINEAR_CLIENT_ID, clientSecret } });
  const delegate = (fields = {}) => t.workspace.agents.delegate(t.workspace.addIssue(fields));

  /** Each turn lasts until the test ends it. */
  function serve(options: Partial<ServerOptions> = {}) {
    const stop = new AbortController();
    stops.push(stop);
    const turns: (Turn & { kind: string; end(body: string): void })[] = [];
    const begin = (kind: string) => (turn: Turn) =>
      untilAborted(
        new Promise((resolve) => {
          const end = (body: string) => resolve({ answer: { type: 'response', body } });
          turns.push(Object.assign(turn, { kind, end }));
        }),
        turn.signal,
      );
    const problems: unknown[] = [];
    const server = createDelegationServer({
      ...{ tracker: asApp(), appUserId: t.workspace.agents.appUser.id, serverId: crypto.randomUUID() },
      ...{ repository: 'shop', teams: [t.workspace.teams[0]], work: begin('work'), answerQuestion: begin('question') },
      ...{ onAnswer() {}, onProblem: (error) => problems.push(error), signal: stop.signal, ...options },
    });
    return { ...server, turns, problems, turn: (index: number) => eventually(() => turns[index] ?? false) };
  }

  it('are reached with a token that is asked for once, and again when it is rejected or old', async () => {
    const tracker = asApp();
    const viewers = await Promise.all(times(5, () => tracker.viewer()));
    assert.deepEqual([viewers[0].name, t.linear.appTokens.length], ['Throughline', 1]);

    t.linear.expireToken(t.linear.appTokens[0]);
    t.linear.appTokenSeconds = 1e-6;
    await tracker.viewer();
    await tracker.viewer();
    assert.equal(t.linear.appTokens.length, 3);
    assert.equal(t.sent('viewer').filter((it) => it.authorization!.endsWith(t.linear.appTokens[1])).length, 1);
    await assertFails(asApp('wrong').viewer(), 'unauthorized', /invalid_client/);
  });

  it('get one turn and one response, however often the event comes and though a reply is lost', async () => {
    const session = delegate();
    const { attend, catchUp, turn, turns } = serve();
    t.linear.failNext('drop-reply', { on: 'agentActivityCreate', times: 2 });

    times(3, () => attend(session.id, ['Use tabs']));
    await catchUp();
    assert.deepEqual([(await turn(0)).kind, turns[0].guidance], ['work', ['Use tabs']]);
    turns[0].end('Done.');
    await eventually(() => session.status === 'complete');
    attend(session.id);
    t.workspace.agents.reply(session, 'Once more');
    attend(session.id);

    assert.equal(textOfInputs((await turn(1)).inputs), 'Once more');
    assert.deepEqual([answers(session), turns.length], [['Done.'], 2]);
    assert.match(said(session, 'thought').join('|'), /^On it, in `shop` on `server \w{8}`.\|Got it.$/);
  });

  it('are found with no webhook, and an answer that Linear could not take is sent later', async () => {
    const session = delegate();
    const mention = t.workspace.agents.mention(session.issue!, 'Where is the cart?');
    const { catchUp, turn, turns, problems } = serve();
    await catchUp();
    await turn(1);
    assert.deepEqual(turns.map((it) => `${it.kind} ${textOfInputs(it.inputs)}`).sort(), [
      'question Where is the cart?',
      'work ',
    ]);

    t.linear.failNext('server-error', { on: 'agentActivityCreate', times: 2 });
    turns.find(({ kind }) => kind === 'question')!.end('In src.');
    await eventually(() => problems.length === 1);
    await catchUp();
    await eventually(() => assert.deepEqual(answers(mention), ['In src.']));
    assert.equal(turns.length, 2);
  });

  it('of another team get a short answer and no work', async () => {
    t.workspace.addTeam();
    const session = delegate({ team: t.workspace.addTeam({ key: 'OPS' }) });
    const { attend, turns } = serve();
    attend(session.id);
    await eventually(() => assert.match(answers(session).join('|'), /^I work only in shop, for issues of ENG\.[^|]*$/));
    assert.deepEqual(turns, []);
  });

  it('stop on Stop and on dismissal, and a reply that came during a turn is not lost', async () => {
    const [session, dismissed] = [delegate(), delegate()];
    const { attend, catchUp, turn, turns } = serve();
    attend(session.id);
    await turn(0);
    t.workspace.agents.reply(session, '', 'stop');
    attend(session.id);
    await eventually(() => assert.match(answers(session).join('|'), /^Stopped[^|]*$/));
    assert.ok(turns[0].signal.aborted);

    for (const text of ['Go on', 'And also']) {
      t.workspace.agents.reply(session, text);
      attend(session.id);
      await eventually(() => turns[1].inputs.at(-1)!.text === text);
    }
    turns[1].end('The first.');
    assert.equal(textOfInputs((await turn(2)).inputs), 'And also');

    attend(dismissed.id);
    await turn(3);
    t.workspace.agents.dismiss(dismissed);
    await catchUp();
    await eventually(() => turns[3].signal.aborted);
    assert.deepEqual([answers(dismissed), turns[2].signal.aborted], [[], false]);
  });

  it('stop when the delegation is taken away, and take a mention from Slack for a question', async () => {
    const session = delegate();
    const { catchUp, turn, turns } = serve();
    await catchUp();
    await turn(0);
    const mention = t.workspace.agents.mention(session.issue!, 'Why?');
    Object.assign(mention.comment!, { user: null, externalUser: { name: 'Someone in Slack' } });
    await catchUp();
    assert.deepEqual([(await turn(1)).kind, textOfInputs(turns[1].inputs)], ['question', 'Why?']);

    t.workspace.updateIssue(session.issue!, { delegate: null });
    await catchUp();
    await eventually(() => assert.match(answers(session).join('|'), /^This issue is no longer delegated[^|]*$/));
    assert.deepEqual(
      turns.map(({ signal }) => signal.aborted),
      [true, false],
    );
  });

  it('are each taken by one of two servers, and by the other only once they are stale', async () => {
    const sessions = times(10, () => delegate());
    const servers = [serve(), serve()];
    const taken = () => servers.flatMap(({ turns }) => turns.map(({ session }) => session.id));
    await Promise.all(servers.map(({ catchUp }) => catchUp()));
    await eventually(() => taken().length >= 10);

    sessions[0].status = 'stale';
    await eventually(async () => (await Promise.all(servers.map(({ catchUp }) => catchUp())), taken().length > 10));
    assert.deepEqual(taken().sort(), [sessions[0], ...sessions].map(({ id }) => id).sort());
  });

  it('hear from a long check now and then, and nothing after the answer', async () => {
    const session = delegate();
    const { attend, turn } = serve({ keepAliveMs: 5 });
    attend(session.id);
    const { feed, end } = await turn(0);
    feed.doing('Running npm test');
    await eventually(() => said(session, 'thought').filter((it) => it === 'Running npm test').length >= 2);
    end('Done.');
    await eventually(() => answers(session).length === 1);
    feed.step('Late');
    await feed.close();
    assert.equal(session.status, 'complete');
  });
});

describe('Delegated work', () => {
  it('waits for a place and for room under the day’s cap, and can be stopped while it waits', async () => {
    let now = new Date(2027, 0, 1, 12);
    const admit = createAdmission(
      1,
      { store: createStore(tempFolder()), name: 'spend', dailyUsd: 8, now: () => now },
      5,
    );
    const [log, stop] = [[] as string[], new AbortController()];
    const start = (name: string, signal = new AbortController().signal) =>
      admit({ usd: 5, signal, onWait: (reason) => log.push(`${name}: ${reason}`) }, async (purse) => {
        log.push(`${name} runs`);
        purse.spent = 4;
      });

    const [first, stopped, last] = [start('first'), start('stopped', stop.signal), start('last')];
    stop.abort(new Error('Stop'));
    await assert.rejects(stopped, /Stop/);
    await first;
    await eventually(() => assert.match(log.at(-1)!, /^last: Today’s cap of \$8/));
    now = new Date(2027, 0, 2, 0, 1);
    await last;

    assert.deepEqual(
      log.filter((it) => it.endsWith('runs')),
      ['first runs', 'last runs'],
    );
    assert.ok(log.includes('last: Waiting for other work to finish first.'));
  });

  it('is answered in text whose code stays code, and that has no link, image or mention', () => {
    assert.equal(
      escapeOutsideCode('See `a[0]` @sam ![x](y)\n\n```js\nlet b = `c`;\n```\nDone'),
      'See `a[0]` \\@sam !\\[x\\](y)\n\n```\nlet b = `c`;\n```\n\nDone',
    );
  });
});
