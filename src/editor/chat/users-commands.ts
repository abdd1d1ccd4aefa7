import { install, runChecksAgain, skipInstall } from '../../chat/commands';
import { type ChatState, commandIntentSchema } from '../../protocol/chat';
import type { Runner } from '../../shell/commands/runner';
import type { OpenChat } from './open-chat';
import type { OpenChats } from './open-chats';

type Kind = NonNullable<ChatState['usersCommand']>['kind'];

/** Runs the checks again, or an install, on a click. Each chat runs one at a time, also while another is shown. */
export function handleUsersCommands(chats: OpenChats, runner: () => Promise<Runner>): { stop(open: OpenChat): void } {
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
        action({ ...scope, runner: await runner() }, signal, ({ output }) => show(output)),
      );
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      running.delete(open);
      open.show({ usersCommand: undefined });
    }
  }

  chats.handle(commandIntentSchema, {
    runChecksAgain: (_, open) => run(open, 'checks', runChecksAgain),
    install: (_, open) => run(open, 'install', install),
    skipInstall: (_, open) => open.use(skipInstall),
    stopUsersCommand: (_, open) => stop(open),
  });
  return { stop };
}
