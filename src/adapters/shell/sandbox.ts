import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { SandboxManager } from '@anthropic-ai/sandbox-runtime';
import { wrapCommandWithSandboxLinux } from '@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js';
import { quote } from '@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js';
import which from 'which';
import type { Started } from './command-worker';
import { blankTrackedFiles } from './git';
import { bridgeLoopback } from './loopback';
import { connectNamespace } from './namespace';
import type { Order, SandboxOrder, WorkerMessage } from './orders';
import { watchForPlanted } from './planted';
import { platformOf } from './platform';
import { isolateFromHost, type Policy, policyFor } from './policy';

const LOOPBACK = 'localhost,127.0.0.1,::1';

// The runtime guards the shell and editor settings of its working folder, and on Linux puts placeholders there that
// git and the user would see. So it works in the empty scratch folder, with nothing to search, and the policy names
// what to guard.
const NO_SEARCH = { command: 'true' };

const RETRY = { times: 5, afterMs: 250 };

const platform = platformOf(process.platform);

type Tell = (message: WorkerMessage) => void;

/** The runtime gives its helper programs a second or less to start, which a busy machine can miss. */
async function patiently<T>(setUp: () => Promise<T>): Promise<T> {
  for (let tries = 1; tries < RETRY.times; tries++) {
    try {
      return await setUp();
    } catch {
      await delay(RETRY.afterMs);
    }
  }
  return setUp();
}

/** Given to the runtime, which would start a program to look for each. */
const linuxPrograms = (): { bwrapPath: string; socatPath: string } => ({
  bwrapPath: which.sync('bwrap'),
  socatPath: which.sync('socat'),
});

export async function startSandboxed(
  order: Order,
  sandbox: SandboxOrder,
  scratch: string,
  tell: Tell,
): Promise<Started> {
  if (!platform.sandbox) throw new Error('There is no sandbox on this system.');
  const common = policyFor(order, sandbox, scratch);
  const policy = platform.sandbox === 'bubblewrap' ? isolateFromHost(common, scratch) : common;

  process.chdir(scratch);
  Object.assign(process.env, { TMPDIR: scratch, CLAUDE_CODE_TMPDIR: sandbox.temp });
  const config = {
    network: {
      allowedDomains: policy.hosts,
      deniedDomains: [],
      allowLocalBinding: true,
      allowUnixSockets: [sandbox.temp],
    },
    filesystem: {
      denyRead: policy.hidden,
      allowRead: policy.readable,
      allowWrite: policy.writable,
      denyWrite: policy.readOnly,
    },
    ripgrep: NO_SEARCH,
    // Without these two, the runtime starts npm to search its global folder.
    seccomp: { argv0: 'unused' },
    javaAgentJarPath: join(__dirname, 'srt-proxy-agent.jar'),
    ...(platform.sandbox === 'bubblewrap' && linuxPrograms()),
  };
  function refuse({ host }: { host: string }): Promise<boolean> {
    tell({ type: 'blocked', host });
    return Promise.resolve(false);
  }
  await patiently(() => SandboxManager.initialize(config, refuse));

  const setAsidePlanted = watchForPlanted(sandbox.roots, policy.repositories);
  const started = await (platform.sandbox === 'bubblewrap'
    ? startInNamespace(order, sandbox, policy, scratch, tell)
    : startInSeatbelt(order, policy, scratch));
  return {
    ...started,
    async finish() {
      process.stdout.write(setAsidePlanted());
      await started.finish?.();
    },
  };
}

async function startInSeatbelt(order: Order, policy: Policy, scratch: string): Promise<Started> {
  const wrapped = await patiently(() => SandboxManager.wrapWithSandbox(order.command, 'bash'));
  return platform.launch(wrapped, { cwd: order.folder, env: { ...policy.env, BASH_ENV: undefined }, scratch });
}

async function startInNamespace(
  order: Order,
  sandbox: SandboxOrder,
  policy: Policy,
  scratch: string,
  tell: Tell,
): Promise<Started> {
  const blanks = blankTrackedFiles(policy, scratch);
  const wrapping = {
    command: quote([process.execPath, join(__dirname, 'namespace-worker.js')]),
    needsNetworkRestriction: true,
    httpSocketPath: SandboxManager.getLinuxHttpSocketPath(),
    socksSocketPath: SandboxManager.getLinuxSocksSocketPath(),
    proxyAuthToken: SandboxManager.getProxyAuthToken(),
    javaAgentJarPath: join(__dirname, 'srt-proxy-agent.jar'),
    readConfig: {
      denyOnly: policy.hidden.filter((file) => !blanks.binds.some(({ realPath }) => realPath === file)),
      allowWithinDeny: policy.readable,
    },
    writeConfig: { allowOnly: policy.writable, denyWithinAllow: policy.readOnly },
    maskedFileBinds: blanks.binds,
    // Everyday tools such as tsx and Chromium need sockets of their own. The policy hides those of other programs.
    allowAllUnixSockets: true,
    ripgrepConfig: NO_SEARCH,
    ...linuxPrograms(),
  };
  // The manager's own wrapper takes a folder such as `[id]` for a glob, and cannot put one file in place of another.
  const wrapped = await patiently(() => wrapCommandWithSandboxLinux(wrapping));

  const launched = platform.launch(`exec ${wrapped}`, {
    cwd: order.folder,
    env: { ...policy.env, BASH_ENV: undefined, NODE_OPTIONS: undefined, ELECTRON_RUN_AS_NODE: '1' },
    scratch,
    ipc: true,
  });
  const namespace = connectNamespace(launched.child);
  const bridge = bridgeLoopback(namespace, sandbox.serves ? (ports) => tell({ type: 'ports', ports }) : undefined);
  const { NODE_OPTIONS } = policy.env;
  // The runtime sends private addresses past its proxy, where an allowed registry among them cannot be reached.
  const env = { ...blanks.env, ...(NODE_OPTIONS && { NODE_OPTIONS }), NO_PROXY: LOOPBACK, no_proxy: LOOPBACK };
  let hasStarted = false;
  void bridge.ready.then(async () => (hasStarted = await namespace.start(order.command, env)));

  return {
    ...launched,
    interrupt: () => namespace.interrupt(),
    async finish() {
      await SandboxManager.reset();
      if (!hasStarted) throw new Error('The sandbox did not start.');
    },
  };
}
