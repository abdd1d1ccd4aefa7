// Runs one session's commands and keeps its draft. It ends them and cleans up when the host says so or is gone.
import { describeFailure } from '../../base/failure';
import { createQueue } from '../../base/waiting';
import { OVERLAY_REFUSAL } from '../commands/denials';
import { createDrafts, type Drafts } from '../draft/drafts';
import { platformOf } from '../platform';
import { projectsOf } from '../project';
import type { Sandbox } from '../sandbox/sandbox';
import type { Exit } from '../types';
import { savedLogins } from '../user-settings';
import { openSessionFolder } from './session-folder';
import type { Command, FromWorker, Request, Rules, SessionSetup, Tell, ToWorker } from './session-protocol';
import { supervise } from './supervise';

const platform = platformOf(process.platform);

function send(message: FromWorker): Promise<void> {
  return new Promise((resolve) => process.send?.(message, undefined, undefined, () => resolve()));
}

function serve(setup: SessionSetup): void {
  const opening = openSessionFolder(setup.roots);
  const projects = projectsOf(setup);
  const inTurn = createQueue();
  const stoppers = new Map<number, () => void>();
  const answers = new Set<Promise<void>>();
  let sandbox: Sandbox | undefined;
  let drafts: Drafts | undefined;
  let { draftKind } = setup;
  let needsCopy = false;
  let isClosing = false;

  async function sandboxFor(rules: Rules): Promise<Sandbox> {
    return (sandbox ??= await (await import('../sandbox/sandbox')).openSandbox(setup, projects, await opening, rules));
  }

  async function run(id: number, command: Command, rules: Rules): Promise<Exit> {
    const stopAsked = new Promise<void>((resolve) => stoppers.set(id, resolve));
    const tell: Tell = (event) => void send({ id, event });
    const passOn = (text: string): Promise<void> => send({ id, event: { type: 'output', text } });
    // Python holds back what it prints to a pipe, and a server never ends to let it go.
    const env = { ...(command.serves && { PYTHONUNBUFFERED: '1' }), ...command.env };
    if (command.target === 'unsandboxed') {
      const lent = setup.checkout?.lent;
      if (lent) await inTurn(async () => (await import('../sandbox/lending')).lend(lent, setup.roots[0] ?? ''));
      const options = { cwd: command.folder, env: { ...rules.env, ...env }, scratch: (await opening).path };
      return { code: await supervise(platform.launch(command.command, options), stopAsked, passOn), hadFailure: false };
    }

    const draft = command.target === 'draft' ? drafts : undefined;
    if (command.target === 'draft' && !draft) throw new Error('Its draft is gone. Run it again.');
    const started = await inTurn(async () => (await sandboxFor(rules)).start({ ...command, env }, rules, draft, tell));
    const seen = { refusal: false };
    const code = await supervise(started, stopAsked, (text) => {
      seen.refusal ||= OVERLAY_REFUSAL.test(text);
      return passOn(started.observe(text));
    });
    needsCopy ||= draft !== undefined && seen.refusal && (code !== 0 || command.serves);
    return started.finish(code);
  }

  async function answer(id: number, request: Request, rules: Rules): Promise<unknown> {
    switch (request.type) {
      case 'run':
        return run(id, request.command, rules).finally(() => stoppers.delete(id));
      case 'collect':
        return inTurn(async () => (await drafts?.collect()) ?? []);
      case 'lay':
        return inTurn(async () => {
          const opened = await sandboxFor(rules);
          if (needsCopy && draftKind === 'overlay' && stoppers.size === 0) [drafts, draftKind] = [undefined, 'copy'];
          drafts ??= await createDrafts(projects, opened, await opening, draftKind);
          return drafts.lay(request, rules);
        });
      case 'secretValues': {
        const found = request.target === 'draft' ? drafts?.secretValues(rules) : undefined;
        const inFiles = found ?? projects.flatMap(({ secrets }) => secrets.scan(rules).values);
        return [...inFiles, ...savedLogins(rules.env, projects), ...(sandbox?.secretValues() ?? [])];
      }
    }
  }

  async function close(): Promise<void> {
    if (isClosing) return;
    isClosing = true;
    for (const stop of stoppers.values()) stop();
    await Promise.all(answers);
    try {
      await sandbox?.close();
      await (await opening).remove();
    } finally {
      process.exit();
    }
  }

  process.on('message', (message: ToWorker | 'close') => {
    if (message === 'close') return void close();
    if ('stop' in message) return stoppers.get(message.id)?.();
    if (isClosing) return;
    const { id, request, rules } = message;
    const answered = answer(id, request, rules).then(
      (result) => send({ id, result }),
      (error: unknown) => send({ id, error: describeFailure(error).message }),
    );
    answers.add(answered);
    void answered.then(() => answers.delete(answered));
  });
  for (const event of ['disconnect', 'SIGTERM', 'SIGINT', 'SIGHUP']) process.on(event, () => void close());
}

// A command such as `pkill node` must not take its own supervisor down.
process.title = 'throughline-commands';
process.once('message', serve);
