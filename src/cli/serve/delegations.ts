import { withSettings } from '../../app/app';
import { openDelegations } from '../../app/delegation';
import { repeat } from '../../base/waiting';
import type { ServeArgs } from '../commands';
import type { Host } from '../host';
import { backlogOf } from '../run/backlog';
import { followPullRequests } from '../run/follow';
import { createPrinter } from '../run/printer';
import { plainLine } from '../terminal/text';
import type { Served } from './new-issues';

const CATCH_UP_EVERY_MS = 60_000;
const ANSWERS = { response: 'Answered', elicitation: 'Asked a question', error: 'Reported a failure' };

interface Delegations {
  attend(sessionId: string, guidance: string[]): void;
  /** Catches up every minute, and looks after the pull requests, until the server is stopped. */
  run(): Promise<void>;
}

/** Works the issues that are delegated to the app, and answers its mentions. */
export async function serveDelegations(args: ServeArgs, host: Host, { userId, teams }: Served): Promise<Delegations> {
  const { screen, signal } = host;
  const app = withSettings(host, { 'runs.dailyBudget': args['work-budget'], 'runs.parallel': args.parallel });
  const backlog = backlogOf(app);
  function onProblem(error: unknown): void {
    if (!signal.aborted) screen.warn(`${host.explain(error)} It is tried again within a minute.`);
  }
  const { server, admit, whyNoPullRequests, close } = await openDelegations(app, backlog, {
    ...{ appUserId: userId, teams, signal, onProblem, isolated: args.isolated ?? false, base: args.base },
    listener: () => createPrinter(host, backlog.evidence),
    onAnswer: ({ issue }, { type }) => screen.result(plainLine(`${issue?.identifier ?? 'No issue'}: ${ANSWERS[type]}`)),
  });
  host.onClose(close);
  screen.note(
    plainLine(`Taking the issues of ${teams.map(({ key }) => key).join(', ')} that are delegated to the app.`),
  );
  if (whyNoPullRequests)
    screen.warn(`Work stays on its branch, with no pull request. ${host.explainFailure(whyNoPullRequests)}`);

  return {
    attend: (id, guidance) => server.attend(id, guidance),
    async run() {
      await Promise.all([
        repeat(() => server.catchUp().catch(onProblem), CATCH_UP_EVERY_MS, signal),
        whyNoPullRequests ?? followPullRequests(host, backlog, { admit }).catch(onProblem),
      ]);
      await server.ended();
    },
  };
}
