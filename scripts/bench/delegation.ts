import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { freePort } from '../../src/base/ports';
import { gate, startAnthropic } from '../../test/stand-ins/anthropic';
import { startLinear } from '../../test/stand-ins/linear';
import { eventually } from '../../test/support/eventually';
import { repositoryRoot } from '../../test/support/paths';
import { cleanEnv, gitRepository } from '../../test/support/temp';
import { ourAgent } from './agents';
import { type Figure, median, type Options, shown } from './figures';
import { range, sourceFile, sourcePath } from './sources';

const WEBHOOKS = 50;
const SECRET = 'lin_wh_dummy';
const PATIENCE_MS = 120_000;
const POLL_MS = 5;

async function deliver(url: string, id: string): Promise<void> {
  const event = { type: 'AgentSessionEvent', action: 'created', agentSession: { id }, webhookTimestamp: Date.now() };
  const body = JSON.stringify(event);
  const headers = { 'linear-signature': createHmac('sha256', SECRET).update(body).digest('hex') };
  assert.equal((await fetch(url, { method: 'POST', body, headers })).status, 200);
}

/** The model never answers, so one issue stays in work while the others wait. */
async function timeBurst(node: string, count: number) {
  const [linear, anthropic] = await Promise.all([startLinear(), startAnthropic()]);
  const { workspace } = linear;
  workspace.addTeam();
  anthropic.respondWith(() => ['Thinking', gate()]);
  const env = cleanEnv({
    ...linear.app,
    LINEAR_API_URL: linear.url,
    LINEAR_WEBHOOK_SECRET: SECRET,
    ANTHROPIC_BASE_URL: anthropic.url,
    ANTHROPIC_API_KEY: anthropic.apiKey,
  });
  const cwd = gitRepository({ [sourcePath(0)]: sourceFile(0) });
  const args = [join(repositoryRoot, 'dist', 'cli.js'), 'serve', '--team', 'ENG', '--port', String(await freePort())];
  const server = spawn(node, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const ended = once(server, 'close');
  let printed = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (printed += text));
  try {
    const url = await eventually(() => /Listening on (\S+)/.exec(printed)?.[1] ?? assert.fail(printed));
    // Old enough not to be given resources as new issues.
    const createdAt = '2020-01-01T00:00:00.000Z';
    const sessions = range(count).map(() => workspace.agents.delegate(workspace.addIssue({ createdAt })));
    const startedAt = performance.now();
    const passed = (): number => performance.now() - startedAt;
    async function untilActive(): Promise<number> {
      while (sessions.some(({ activities }) => activities.length === 0)) {
        assert.ok(passed() < PATIENCE_MS, `A session has no activity.\n${printed}`);
        await setTimeout(POLL_MS);
      }
      return passed();
    }
    const answering = Promise.all(sessions.map(({ id }) => deliver(url, id))).then(passed);
    const [answer, activity] = await Promise.all([answering, untilActive()]);
    assert.ok(sessions.every(({ activities }) => activities[0]!.content.type === 'thought'));
    return { answer, activity };
  } finally {
    server.kill();
    await ended;
    await Promise.all([linear.close(), anthropic.close()]);
  }
}

export async function delegation({ scale, rounds }: Options): Promise<Figure[]> {
  const { node } = await ourAgent();
  const runs = [];
  while (runs.length < rounds) runs.push(await timeBurst(node, WEBHOOKS * scale));
  const burst = `${shown(WEBHOOKS * scale)} webhooks at once`;
  return [
    { name: `Slowest answer to ${burst}`, unit: 'ms', value: median(runs.map((it) => it.answer)), limit: 1000 },
    { name: 'Slowest first activity', unit: 'ms', value: median(runs.map((it) => it.activity)), limit: 10_000 },
  ];
}
