import { install, runChecksAgain, skipInstall } from '../../chat/commands';
import { type ChatState, commandIntentSchema } from '../../protocol/chat';
import type { Runner } from '../../shell/commands/runner';
import type { Panel } from '../panel';
import type { CurrentChat } from './current-chat';

type Kind = NonNullable<ChatState['usersCommand']>['kind'];

/** Runs the checks again, or an install, on a click. One runs at a time, and only while its chat is shown. */
export function handleUsersCommands(
  current: CurrentChat,
  panel: Panel,
  runner: () => Promise<Runner>,
): { stop(): void; dispose(): void } {
  let running: { stop: AbortController; chat: CurrentChat['chat'] } | undefined;
  const stop = (): void => running?.stop.abort();

  async function run(kind: Kind, action: typeof install): Promise<void> {
    if (running) return;
    const { signal } = (running = { stop: new AbortController(), chat: current.chat }).stop;
    const show = (output = ''): void =>
      panel.update({ usersCommand: { kind, lastLine: output.trimEnd().split('\n').at(-1) ?? '' } });
    try {
      show();
      const { scope } = await current.writable();
      await action({ ...scope, runner: await runner() }, signal, ({ output }) => show(output));
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      running = undefined;
      panel.update({ usersCommand: undefined });
    }
  }

  panel.update({ usersCommand: undefined });
  panel.handle(commandIntentSchema, {
    runChecksAgain: () => run('checks', runChecksAgain),
    install: () => run('install', install),
    skipInstall: async () => skipInstall(await current.writable()),
    stopUsersCommand: stop,
  });
  const leaving = current.onDidChange(() => current.chat !== running?.chat && stop());
  return { stop, dispose: () => void leaving.dispose() };
}
