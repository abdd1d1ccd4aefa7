import { failedAs } from '../base/failure';
import { type Check, failed, type Line, notSetUp, passed, type Status } from '../doctor/check';
import { checkSetup } from '../doctor/doctor';
import { failuresIn, rowOf, summaryOf, usdOf, versionsOf } from '../doctor/report';
import type { KeyFacts } from '../doctor/services';
import { createLinearTracker } from '../linear/client/tracker';
import type { Outcome } from './arguments';
import type { DoctorArgs } from './commands';
import type { Host } from './host';
import type { Style } from './terminal/screen';
import { plainLine } from './terminal/text';

const STYLES: Record<Status, Style> = { passed: 'green', not_set_up: 'dim', skipped: 'dim', failed: 'red' };

function keyFactsOf(host: Host): KeyFacts {
  const { keys } = host;
  return {
    sourceOf: (service) => (keys.has(service) ? keys.variableFor(service) : undefined),
    linear: async () => ({ tracker: (await host.linear()).tracker, url: keys.endpoint('linear').url }),
  };
}

const APP_VARIABLES = 'LINEAR_CLIENT_ID and LINEAR_CLIENT_SECRET';

/** It asks for a token as `serve` does, which leaves the app's other tokens valid. */
const linearAppCheck = ({ keys }: Host): Check => ({
  id: 'linear_app',
  title: 'Linear app',
  async run({ signal }) {
    const app = keys.linearApp(true);
    if (!app) return notSetUp(`Only throughline serve needs ${APP_VARIABLES}, to take delegated issues.`);
    const { url, fetch, ...login } = app;
    const redact = (text: string): Promise<string> => Promise.resolve(text);
    const tracker = createLinearTracker({ credential: { kind: 'app', ...login }, url, fetch, redact });
    try {
      const { name, organization } = await tracker.viewer(signal);
      const message = `${new URL(url).host} takes ${APP_VARIABLES}, as ${name} in ${organization.name}.`;
      return passed(message, { reached: url });
    } catch (error) {
      if (!failedAs(error, 'unauthorized') || error.info.fix) throw error;
      return failed(`${error.message} Check ${APP_VARIABLES}.`);
    }
  },
});

/** Prints each line as soon as those above it are known. What goes to stdout is the report. */
export async function printChecks(host: Host, isQuiet = false): Promise<Line[]> {
  const { screen, settingsFaults } = host;
  let printed = 0;

  function onLines(lines: Line[]): void {
    const waiting = lines.filter(({ finding }) => !finding).map(({ title }) => title);
    screen.status(waiting.length > 0 ? `Checking ${waiting.join(', ')}` : undefined);
    for (const { finding, ...line } of isQuiet ? [] : lines.slice(printed)) {
      if (!finding) break;
      const plain = {
        ...line,
        title: plainLine(line.title),
        finding: { ...finding, message: plainLine(finding.message) },
      };
      screen.result(rowOf(plain, (status, label) => screen.out(STYLES[status], label)));
      printed++;
    }
  }
  const explain: Host['explainFailure'] = (failure) => host.explainFailure(failure);
  return checkSetup(
    host,
    { keys: keyFactsOf(host), ownChecks: [linearAppCheck(host)], settingsFaults, explain, onLines },
    host.signal,
  );
}

export async function doctor({ json }: DoctorArgs, host: Host): Promise<Outcome> {
  const { screen } = host;
  const versions = versionsOf('command line');
  if (!json) screen.result(`${versions}\n`);
  const lines = await printChecks(host, json);
  const ok = failuresIn(lines) === 0;
  const checks = lines.map(({ id, title, finding }) => ({
    id,
    title,
    status: finding?.status,
    message: finding?.message,
  }));
  if (json) screen.json({ ok, versions, usd: usdOf(lines), checks });
  else screen.result(`\n${summaryOf(lines)}`);
  return ok ? 'done' : 'unfinished';
}
