import { plural } from '../../base/text';
import { evidenceOf } from '../../proof/records';
import type { Attempt, Run } from '../../runs/records';
import { attemptTitle, OUTCOME_NAMES, spendText } from '../../runs/text';
import type { Host } from '../host';
import { indent, plain, plainLine } from '../terminal/text';

/** What became of each issue goes to stdout, and why the run ended to stderr. */
export function printResult(host: Host, run: Run, attempts: Attempt[], asJson: boolean): void {
  const { screen } = host;
  const { ending, project } = run;
  screen.status();
  if (ending?.reason === 'broken') screen.say(plain(evidenceOf(run.checks)));
  if (asJson) screen.json(jsonOf(run, attempts));
  else if (attempts.length > 0) screen.result(attempts.map((attempt) => linesOf(host, attempt)).join('\n'));

  if (ending?.failure) screen.problem(host.explainFailure(ending.failure));
  else screen.say(plain(ending?.message ?? ''));
  if (ending?.failure?.code === 'no_check_command') screen.note('For example: throughline run --check "make test"');
  if (attempts.length === 0) return;
  const progress =
    project && attempts.some(({ mergesInto }) => mergesInto)
      ? `${project.done} of ${plural(project.total, 'issue')} done, on ${project.branch}. `
      : '';
  screen.note(`${progress}Cost: ${spendText(run.spend)}.`);
}

function linesOf({ screen: { out } }: Host, attempt: Attempt): string {
  const { outcome } = attempt;
  const colour =
    outcome?.status === 'failed'
      ? 'red'
      : outcome?.status === 'done' || outcome?.status === 'proven'
        ? 'green'
        : 'yellow';
  const where = outcome?.status === 'done' || outcome?.status === 'elsewhere' ? '' : out('dim', ` (${attempt.branch})`);
  return [
    `${plainLine(attemptTitle(attempt))}: ${out(colour, outcome ? OUTCOME_NAMES[outcome.status] : 'Unfinished')}${where}`,
    ...(outcome?.reasons ?? []).map((reason) => indent(plainLine(reason), '  ')),
    ...[pullRequestLine(attempt) ?? [], attempt.pullRequestProblem ?? []]
      .flat()
      .map((it) => indent(plainLine(it), '  ')),
  ].join('\n');
}

function pullRequestLine({ pullRequest }: Attempt): string | undefined {
  if (!pullRequest || pullRequest.number !== undefined) return pullRequest?.url;
  return `Pushed to a remote that is not on GitHub. ${pullRequest.url ? `Open the request at ${pullRequest.url}` : ''}`;
}

function jsonOf({ ending, spend, project, base }: Run, attempts: Attempt[]): object {
  return {
    reason: ending?.reason,
    message: ending?.message,
    branch: project?.branch ?? null,
    base: base ?? null,
    usd: spend.usd,
    issues: attempts.map(({ issue, kind, outcome, branch, commit, checks, spend, pullRequest }) => ({
      identifier: issue.identifier,
      title: issue.title,
      kind,
      status: outcome?.status ?? 'unfinished',
      reasons: outcome?.reasons ?? [],
      branch,
      commit: commit ?? null,
      ...(pullRequest?.url && { pullRequest: pullRequest.url }),
      checks: checks.map(({ kind, name, outcome, message }) => ({ kind, name, outcome, message })),
      usd: spend.usd,
    })),
  };
}
