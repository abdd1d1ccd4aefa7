import type { App } from '../../app/app';
import { install, runChecksAgain, skipInstall } from '../../chat/commands';
import { type ChatState, commandIntentSchema } from '../../protocol/chat';
import type { Runner } from '../../shell/commands/runner';
import type { OpenChat } from './open-chat';
import type { OpenChats } from './open-chats';

type Kind = NonNullable<ChatState['usersCommand']>['kind'];

/** Runs the checks again, a proof or an install, on a click. Each chat runs one at a time, also while another is shown. */
export function handleUsersCommands(
  app: App,
  chats: OpenChats,
  runner: () => Promise<Runner>,
): { stop(open: OpenChat): void } {
  const running = new Map<OpenChat, AbortController>();
  const stop = (open: OpenChat): void => running.get(open)?.abort();

  async function run(open: OpenChat, kind: Kind, action: typeof install): Promise<void> {
    if (running.has(open)) return;
    const stopping = new AbortController();
    const { signal } = stopping;
    running.set(open, stopping);
    const show = (output = ''): void =>
      open.show({ usersCommand: { kind, lastLine: output.trimEnd().split('\n').at(-1) ?? '' } });
    try {
      show();
      await open.use(async ({ scope }) =>
        action({ ...scope, runner: await runner() }, signal, ({ activity, output }) =>
          show(kind === 'proof' ? activity : output),
        ),
      );
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      running.delete(open);
      open.show({ usersCommand: undefined });
    }
  }

  const prove: typeof install = async (scope, signal, report) => {
    const [{ proveChanges }, { proverOf }] = await Promise.all([import('../../chat/prove'), import('../../app/proof')]);
    await proveChanges(scope, proverOf(app), signal, report);
  };

  chats.handle(commandIntentSchema, {
    runChecksAgain: (_, open) => run(open, 'checks', runChecksAgain),
    prove: (_, open) => run(open, 'proof', prove),
    install: (_, open) => run(open, 'install', install),
    skipInstall: (_, open) => open.use(skipInstall),
    stopUsersCommand: (_, open) => stop(open),
  });
  return { stop };
}
