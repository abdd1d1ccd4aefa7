import { codeSpan, escapeMarkdown, paragraphs } from '../../base/markdown';
import type { IssueDetail } from '../../linear/issue';
import type { CheckRecord } from '../../proof/records';
import { checkTitle } from '../../proof/records';
import type { ActiveAttempt, PreparedRun } from '../context';
import type { Attempt, Outcome } from '../records';
import { spendText } from '../text';
import { line, outputBlock, section } from './markdown';

const MAX = { files: 30, outputs: 3, outputLength: 2_000, screenshots: 4 };
const RESULTS: Record<CheckRecord['outcome'], string> = {
  passed: 'Passed',
  failed: '**Failed**',
  not_run: '**Not checked**',
};
/** A report's last line, from which a run on any machine learns the issue's commit. */
const MARK = /`report v1 (\w+)(?: ([\da-f]+))?`\s*$/;

export const isReport = ({ body }: { body: string }): boolean => MARK.test(body);

/** The commit of the latest work on the issue, unless that failed or was discarded. */
export function reportedCommit({ comments }: IssueDetail): string | undefined {
  const [, status, commit] = comments.map(({ body }) => MARK.exec(body)).findLast(Boolean) ?? [];
  return status === 'failed' ? undefined : commit;
}

export function headingOf({ mergesInto = '', isApproved, kind }: Attempt, status: Outcome['status']): string {
  if (status === 'done')
    return `${kind === 'set_up' ? 'Project set up' : isApproved ? 'Approved' : 'Checked'} and merged into \`${mergesInto}\``;
  return status === 'proven'
    ? 'Checked, and ready for review'
    : status === 'waiting'
      ? 'Not Done: this needs a person'
      : 'Not Done: the work failed';
}

export async function attemptReport({ run, attempt }: ActiveAttempt): Promise<string> {
  const {
    outcome: { status, reasons } = { status: 'failed', reasons: [] },
    base,
    commit,
    submission,
    checks,
  } = attempt;
  const changes = base && commit ? await run.git.changes(base, commit) : [];
  const files = changes.slice(0, MAX.files).map(({ path, status }) => `${codeSpan(path)} (${status})`);
  const isTried = checks.some(({ kind }) => kind !== 'prepare');
  const unchecked = [
    'Nothing has shown that this work does what the issue asks.',
    ...(attempt.browserProblem ? [line(`The browser did not start. ${attempt.browserProblem}`)] : []),
  ];
  return paragraphs(
    `### ${headingOf(attempt, status)}`,
    section(status === 'failed' ? 'What blocks it' : 'Why', reasons.map(line)),
    submission &&
      `**${status === 'failed' ? 'What the agent says that it did' : 'What changed'}**\n\n${escapeMarkdown(submission.summary)}`,
    section('Files', [...files, ...(changes.length > MAX.files ? [`and ${changes.length - MAX.files} more`] : [])]),
    section('What was tried and turned down', attempt.setbacks.map(line)),
    status === 'failed' && section('Not checked', isTried ? unchecked.slice(1) : unchecked),
    await checksText(run, checks),
    [
      commit &&
        (changes.length > 0 || status === 'done') &&
        `Commit \`${commit}\` on \`${attempt.branch}\`${run.push || attempt.pullRequest ? '' : ', not pushed'}.`,
      attempt.pullRequestProblem && line(attempt.pullRequestProblem),
      `Cost: ${spendText(attempt.spend)}.`,
    ]
      .filter(Boolean)
      .join(' '),
    `\`${['report v1', status, (changes.length > 0 || status === 'done') && commit].filter(Boolean).join(' ')}\``,
  );
}

export async function regressionReport(run: PreparedRun, checks: CheckRecord[], base: string): Promise<string> {
  return paragraphs(
    '### Reopened: this no longer works',
    `It fails at commit \`${base}\`.`,
    await checksText(run, checks),
  );
}

export function repairedReport({ identifier, commit }: { identifier: string; commit: string }): string {
  return `### Works again\n\nEvery check passes at commit \`${commit}\`, which repairs ${identifier}.`;
}

export const checkLine = (check: CheckRecord): string =>
  `${RESULTS[check.outcome]}: ${line(`${checkTitle(check)}. ${check.message}`)}`;

async function checksText(run: PreparedRun, checks: readonly CheckRecord[]): Promise<string> {
  const outputs = checks.flatMap(({ output }) => (output?.trim() ? [outputBlock(output, MAX.outputLength)] : []));
  const interest = ({ kind, outcome }: CheckRecord): number => (outcome === 'failed' ? 2 : Number(kind === 'proof'));
  const pictured = checks.filter(({ screenshot }) => screenshot).sort((a, b) => interest(b) - interest(a));
  const pictures = await Promise.all(pictured.slice(0, MAX.screenshots).map((check) => picture(run, check)));
  return paragraphs(section('Checks', checks.map(checkLine)), ...outputs.slice(0, MAX.outputs), ...pictures);
}

/** Uploads a check's screenshot and gives its Markdown. If that fails, the report says so and is still posted. */
async function picture({ host, control }: PreparedRun, { name, screenshot = '' }: CheckRecord): Promise<string> {
  try {
    const jpeg = await host.runs.screenshot(screenshot);
    return jpeg ? `![${line(name)}](<${await (await host.tracker()).uploadJpeg(jpeg, control.signal)}>)` : '';
  } catch {
    control.signal.throwIfAborted();
    return `The screenshot of ${line(name)} could not be uploaded.`;
  }
}
