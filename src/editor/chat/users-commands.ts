import type { App } from '../../app/app';
import { install, runChecksAgain, skipInstall } from '../../chat/commands';
import { type ChatState, commandIntentSchema } from '../../protocol/chat';
import type { Runner } from '../../shell/commands/runner';
import type { Panel } from '../panel';
import type { CurrentChat } from './current-chat';

type Kind = NonNullable<ChatState['usersCommand']>['kind'];

/** Runs the checks again, a proof or an install, on a click. One runs at a time, and only while its chat is shown. */
export function handleUsersCommands(
  app: App,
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
      await action({ ...scope, runner: await runner() }, signal, ({ activity, output }) =>
        show(kind === 'proof' ? activity : output),
      );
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
    prove: () =>
      run('proof', async (scope, signal, report) => {
        const [{ proveChanges }, { proverOf }] = await Promise.all([
          import('../../chat/prove'),
          import('../../app/proof'),
        ]);
        await proveChanges(scope, proverOf(app), signal, report);
      }),
    install: () => run('install', install),
    skipInstall: async () => skipInstall(await current.writable()),
    stopUsersCommand: stop,
  });
  const leaving = current.onDidChange(() => current.chat !== running?.chat && stop());
  return { stop, dispose: () => void leaving.dispose() };
}
