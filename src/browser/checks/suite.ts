import type { ApprovalRequest, Consent } from '../../agent/approval';
import { describeFailure } from '../../base/failure';
import { paragraphs } from '../../base/markdown';
import { plural, shorten } from '../../base/text';
import type { DraftOwner, PreparedCommand, Runner } from '../../shell/commands/runner';
import type { Secrets } from '../../workspace/secrets/secrets';
import type { Workspace } from '../../workspace/workspace';
import { blockedOrigins, describeEvents } from '../tools/reports';
import type { CheckResult, SavedCheck } from './check';
import { type Replay, replayCheck } from './replay';

const WITH_ORIGINS = 'origins';

/** What a host gives for replays. The runner and the workspace are those of the project or worktree being checked. */
export interface CheckSetup extends Pick<Replay, 'launch' | 'claimPort' | 'patience'> {
  runner: Runner;
  workspace: Workspace;
  secrets: Secrets;
  /** The chat on whose draft the app is started, if any. */
  owner?: DraftOwner;
}

interface PreparedSuite {
  /** A check is a file in the repository, so its command and its origins are asked about like any other. */
  approval: ApprovalRequest | undefined;
  /** Needs the consent if there is an `approval`. Only the choice `origins` lets a check leave this machine. */
  replay(saved: SavedCheck, consent: Consent | undefined, signal: AbortSignal): Promise<CheckResult>;
}

/** Has no side effect. `allowedOrigins` are those that the user has already agreed to. */
export async function prepareSuite(
  suite: SavedCheck[],
  setup: CheckSetup,
  allowedOrigins: ReadonlySet<string> = new Set(),
): Promise<PreparedSuite> {
  const commands = new Map<SavedCheck, PreparedCommand | string>();
  for (const saved of suite) commands.set(saved, await prepareCommand(saved, setup));
  const cards = [...commands.values()].flatMap((command) =>
    typeof command === 'string' ? [] : (command.approval ?? []),
  );
  const listed = new Set(suite.flatMap((saved) => ('check' in saved ? saved.check.origins : [])));
  const asked = [...listed].filter((origin) => !allowedOrigins.has(origin));

  return {
    approval: approvalFor(suite.length, cards, asked),
    async replay(saved, consent, signal) {
      const command = commands.get(saved);
      if (typeof command !== 'object' || !('check' in saved)) {
        return {
          outcome: 'not_run',
          message: typeof command === 'string' ? command : 'It was not prepared.',
          events: [],
        };
      }
      const replay: Replay = {
        ...setup,
        serve: (env) => command.start({ consent, env }),
        allowedOrigins: consent?.choice === WITH_ORIGINS ? listed : allowedOrigins,
      };
      const result = await replayCheck(saved.check, replay, signal);
      // A picture cannot be redacted.
      const showsSecret = result.page === undefined || setup.secrets.redact(result.page) !== result.page;
      return showsSecret ? { ...result, screenshot: undefined } : result;
    },
  };
}

/** Gives the reason instead, if the check cannot run. */
async function prepareCommand(
  saved: SavedCheck,
  { runner, workspace, secrets, owner }: CheckSetup,
): Promise<PreparedCommand | string> {
  if ('problem' in saved) return saved.problem;
  const { serve } = saved.check;
  const command = runner.language === 'cmd.exe' ? serve.replace(/\$PORT\b|\$\{PORT\}/g, '%PORT%') : serve;
  try {
    return await runner.prepare(
      { command, folder: await workspace.resolve(saved.root), background: true },
      secrets,
      owner,
    );
  } catch (error) {
    return describeFailure(error).message;
  }
}

function approvalFor(checks: number, commandCards: ApprovalRequest[], origins: string[]): ApprovalRequest | undefined {
  const cards = [...new Map(commandCards.map((card) => [JSON.stringify(card.fields), card])).values()];
  const [first] = cards;
  const title = `Start the app and replay ${plural(checks, 'browser check')}?`;
  const fields = cards.flatMap((card, index) =>
    card.fields.map((field) => ({ ...field, name: field.name + String(index) })),
  );
  // "Always allow" names the prefixes of one command only.
  if (origins.length === 0)
    return first && { ...first, title, fields, choices: first.choices.slice(0, cards.length > 1 ? 1 : undefined) };
  return {
    kind: 'origin',
    title,
    fields: [
      ...fields,
      { name: 'origins', label: 'Sites that the browser may reach', value: origins.join('\n'), control: 'code' },
    ],
    choices: [{ id: WITH_ORIGINS, label: 'Allow and replay' }],
    caution: first?.caution,
  };
}

/** Such as `2 passed, 1 failed`. */
export function summarise(results: CheckResult[]): string {
  return (['passed', 'failed', 'not_run'] as const)
    .map((outcome) => ({ outcome, count: results.filter((result) => result.outcome === outcome).length }))
    .flatMap(({ outcome, count }) => (count > 0 ? `${count} ${outcome.replace('_', ' ')}` : []))
    .join(', ');
}

/** Why a check did not pass, with the evidence. */
export function explainResult(
  { message, events, page, serverOutput }: CheckResult,
  redact: (text: string) => string,
): string {
  const blocked = blockedOrigins(events);
  return paragraphs(
    redact(message),
    describeEvents(events, redact),
    blocked.length > 0 && 'A check reaches only the origins that it lists.',
    page && `The page:\n${shorten(redact(page), 3000)}`,
    serverOutput?.trim() && `The server’s last output:\n${serverOutput.trim().slice(-2000).toWellFormed()}`,
  );
}

/** One line for a check that passed, and the evidence too for any other. */
export function reportOf(name: string, result: CheckResult, redact: (text: string) => string): string {
  const verdict = `${name}: ${result.outcome.replace('_', ' ')}`;
  return result.outcome === 'passed' ? verdict : `${verdict}\n${explainResult(result, redact)}\n`;
}
