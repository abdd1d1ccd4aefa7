import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { provisionEditor } from '../../test/support/editor/provision';
import { repositoryRoot } from '../../test/support/paths';
import { run } from '../../test/support/processes';
import { cleanEnv, tempFolder, writeFiles } from '../../test/support/temp';
import { type Call, MODEL, startStopwatch } from './stopwatch';

const PEER = { name: '@earendil-works/pi-coding-agent', version: '1.11.0', node: 22 };
const PROMPT = 'Raise each limit.';

/** A command-line agent. Its home lasts from run to run, as a user's does. */
export interface Agent {
  node: string;
  /** Points it at a server, and gives its arguments and environment. */
  prepare(url: string, key?: string): { args: string[]; env: NodeJS.ProcessEnv };
  read(path: string): Call;
  edit(path: string, before: string, after: string): Call;
}

/** Both sides run on the same Node, which has to be new enough for the peer. */
async function findNode(): Promise<string> {
  if (parseInt(process.versions.node) >= PEER.node) return process.execPath;
  const [program = '', script] = (await provisionEditor()).command;
  if (script) return program;
  throw new Error(`The peer needs Node ${PEER.node} or later. Run the benchmark with that.`);
}

export async function ourAgent({ acceptsEdits = true } = {}): Promise<Agent> {
  const env = cleanEnv();
  const options = [
    '--model',
    MODEL,
    ...(acceptsEdits ? ['--accept-edits'] : []),
    '--max-steps',
    '10000',
    '--budget',
    '1000',
  ];
  return {
    node: await findNode(),
    prepare: (url, key = 'sk-ant-dummy') => ({
      args: [join(repositoryRoot, 'dist', 'cli.js'), 'chat', ...options, PROMPT],
      env: { ...env, ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: key },
    }),
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
    edit: (file_path, old_content, new_content) => ({
      name: 'edit_file',
      input: { file_path, old_content, new_content },
    }),
  };
}

/** Installs the peer into `folder`, unless it is there. */
export async function peerAgent(folder = tempFolder()): Promise<Agent> {
  const installed = join(folder, 'node_modules', PEER.name);
  if (!existsSync(installed)) {
    console.log(`Installing ${PEER.name} ${PEER.version} into ${folder}`);
    const npm = process.platform === 'win32' ? 'npm.cmd' : 'npm';
    const options = ['--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund'];
    await run([npm, 'install', ...options, `${PEER.name}@${PEER.version}`], { quiet: true });
  }
  const { bin } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
  const env = cleanEnv({ PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1', PI_TELEMETRY: '0' });
  return {
    node: await findNode(),
    prepare(baseUrl, key = 'sk-ant-dummy') {
      writeFiles(env.HOME!, { '.pi/agent/models.json': JSON.stringify({ providers: { anthropic: { baseUrl } } }) });
      const args = [join(installed, bin.pi), '--provider', 'anthropic', '--model', MODEL, '-p', PROMPT];
      return { args, env: { ...env, ANTHROPIC_API_KEY: key } };
    },
    read: (path) => ({ name: 'read', input: { path } }),
    edit: (path, oldText, newText) => ({ name: 'edit', input: { path, edits: [{ oldText, newText }] } }),
  };
}

export function startAgent(agent: Agent, folder: string, url: string, key?: string) {
  const { args, env } = agent.prepare(url, key);
  const startedAt = performance.now();
  const finished = promisify(execFile)(agent.node, args, { cwd: folder, env });
  finished.child.stdin?.end();
  return { startedAt, finished, pid: finished.child.pid! };
}

/** Only Linux tells another process's peak. */
function peakMegabytes(pid: number): number {
  if (process.platform !== 'linux') return NaN;
  return (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) * 1024) / 1e6;
}

/** Has the agent make these calls in `folder`, one for each reply. */
export async function timeAgent(agent: Agent, folder: string, calls: Call[], { exitCode = 0 } = {}) {
  let peak = NaN;
  const stopwatch = await startStopwatch(calls, () => (peak = peakMegabytes(pid)));
  const { startedAt, finished, pid } = startAgent(agent, folder, stopwatch.url);
  await finished
    .catch((error) => (error.code === exitCode ? undefined : Promise.reject(error)))
    .finally(stopwatch.close);
  const { firstRequestAt, steps, history } = stopwatch.results();
  return { start: firstRequestAt - startedAt, steps, peak, history };
}
