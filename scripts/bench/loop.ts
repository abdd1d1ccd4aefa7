import { isDeepStrictEqual } from 'node:util';
import { type MessagesRequest, startAnthropic, toolUse } from '../../test/stand-ins/anthropic';
import { essence } from '../../test/stand-ins/anthropic/signatures';
import { type Agent, ourAgent, peerAgent, startAgent, timeAgent } from './agents';
import { type Figure, inTurn, median, type Options, shown } from './figures';
import { createTask, mediansOf, STEPS } from './task';

const STAGED_FILES = 300;
const UNFINISHED = 1;

let peer: Promise<Agent> | undefined;
const bothAgents = () => Promise.all([ourAgent(), (peer ??= peerAgent(process.env.THROUGHLINE_PEER_DIR))]);

export async function start({ scale, rounds }: Options): Promise<Figure[]> {
  const [ours, pi] = await bothAgents();
  const { folder } = createTask(STEPS * scale);
  const time = (agent: Agent) => async () => (await timeAgent(agent, folder, [])).start;
  const [our, their] = await inTurn(rounds * 3, time(ours), time(pi));
  const against = { name: 'pi', value: median(their), ratio: 0.55 };
  return [{ name: 'Start to first request', unit: 'ms', value: median(our), against }];
}

export async function steps({ scale, rounds }: Options): Promise<Figure[]> {
  const [ours, pi] = await bothAgents();
  const time = (agent: Agent) => async () => {
    const task = createTask(STEPS * scale);
    const { steps, peak } = await timeAgent(agent, task.folder, task.callsOf(agent));
    task.checkDone();
    return { ...mediansOf(steps), peak };
  };
  const [our, their] = await inTurn(rounds, time(ours), time(pi));
  const figure = (name: string, key: keyof (typeof our)[number], unit: string, ratio: number): Figure => ({
    name,
    unit,
    value: median(our.map((run) => run[key])),
    against: { name: 'pi', value: median(their.map((run) => run[key])), ratio },
  });
  return [
    figure(`Reply’s end to next request, over ${shown(STEPS * scale)} steps`, 'step', 'ms', 0.7),
    // Half the steps are of each kind, so the median of all falls in the gap between the two.
    figure('  The reads alone', 'read', 'ms', 0.7),
    figure('  The edits alone', 'edit', 'ms', 0.7),
    figure('Peak memory', 'peak', 'MB', 0.75),
  ];
}

/** Both sides make the same edits, so their histories are as long. Only the reads that follow are timed. */
export async function staged({ scale, rounds }: Options): Promise<Figure[]> {
  const files = STAGED_FILES * scale;
  const time = (acceptsEdits: boolean) => async () => {
    const agent = await ourAgent({ acceptsEdits });
    const { folder, callsOf } = createTask(files * 2);
    const ofKind = (kind: number) => callsOf(agent).filter((_, step) => step % 2 === kind);
    const calls = [...ofKind(1), ...ofKind(0).slice(0, STEPS / 2)];
    const { steps } = await timeAgent(agent, folder, calls, { exitCode: acceptsEdits ? 0 : UNFINISHED });
    return median(steps.slice(files));
  };
  const [many, none] = await inTurn(rounds, time(false), time(true));
  const against = { name: 'none', value: median(none), ratio: 1.5 };
  return [{ name: `A step with ${shown(files)} files staged`, unit: 'ms', value: median(many), against }];
}

/** What the cache is keyed by, in its order. Where the cache markers stand is no part of that. */
function promptOf({ model, thinking, tools = [], system = [], messages }: MessagesRequest): unknown[] {
  const blocks = messages.flatMap(({ role, content }) => [...content].map((block) => ({ role, ...essence(block) })));
  return [model, thinking, tools.map(essence), [...system].map(essence), ...blocks];
}

export async function prefix({ scale }: Options): Promise<Figure[]> {
  const agent = await ourAgent();
  const task = createTask(STEPS * scale);
  const calls = task.callsOf(agent);
  const anthropic = await startAnthropic();
  let previous: unknown[] = [];
  let changes = 0;
  anthropic.respondWith((request) => {
    const prompt = promptOf(request);
    if (!isDeepStrictEqual(prompt.slice(0, previous.length), previous)) changes++;
    previous = prompt;
    anthropic.requests.length = 0;
    const call = calls.shift();
    // A summary replaces the prefix on purpose, so the usage is kept below where one is made.
    const usage = { cache_read_input_tokens: 0 };
    return { content: [call ? toolUse(call.name, call.input) : 'Done.'], usage };
  });
  await startAgent(agent, task.folder, anthropic.url, anthropic.apiKey).finished.finally(anthropic.close);
  task.checkDone();
  const name = `Changes to the cached prefix in ${shown(STEPS * scale)} steps`;
  return [{ name, unit: 'changes', value: changes, limit: 0 }];
}
