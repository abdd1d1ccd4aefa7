import type { EntryOf } from '../../agent/journal/entries';
import { type InputBlock, textBlock } from '../../agent/model';
import { defuseAddresses } from '../../base/addresses';
import { paragraphs } from '../../base/markdown';
import { quoted, withoutTags } from '../../base/quoted';
import { shorten } from '../../base/text';
import { describeSurroundings } from '../../chat/surroundings';
import type { Comment } from '../../linear/issue';
import { describeIssue } from '../../linear/issues/describe';
import { parseSpec } from '../../plan/spec/spec';
import { evidenceOf } from '../../proof/records';
import { resourcesForChat } from '../../resources/share';
import type { ActiveAttempt } from '../context';
import type { Attempt } from '../records';
import { isReport } from '../reporting/report';
import { isClaim } from '../scheduling/claim';
import type { IssueCheckout } from './issue-checkout';
import { SET_UP_TASK } from './prompt';

const HAND_OFFS = { count: 3, bytes: 6_000 };
const OVERVIEW_BYTES = 4_000;
const BRIEF_BYTES = 30_000;

const isOurs = (comment: Comment): boolean => isClaim(comment) || isReport(comment);

/** All that a fresh conversation needs to know. It is pinned, so it outlasts compaction. */
export async function openingNote(active: ActiveAttempt, checkout: IssueCheckout): Promise<EntryOf<'note'>> {
  const { attempt } = active;
  const texts = [specText(checkout), handOffsText(active), situationText(attempt, active.run.record.checkCommand)];
  const commands = { setUp: active.run.record.setUpCommand, checks: [] };
  const blocks = [
    ...(attempt.kind === 'set_up' ? [textBlock(`<note>${SET_UP_TASK}</note>`)] : await issueBlocks(active)),
    textBlock(await describeSurroundings(checkout.workspace, () => Promise.resolve(commands), attempt.branch)),
    // Hand-offs and the output of checks can hold an agent's words.
    ...texts.filter(Boolean).map((text) => textBlock(defuseAddresses(text))),
  ];
  const content = blocks.map((block) =>
    block.type === 'text' ? textBlock(checkout.secrets.redact(block.text.toWellFormed())) : block,
  );
  return { type: 'note', content, pinned: true };
}

async function issueBlocks({ run, attempt, linear, claimed }: ActiveAttempt): Promise<InputBlock[]> {
  return linear(async (tracker, signal) => {
    const issue = claimed ?? (await tracker.issueDetail(attempt.issue.id, signal));
    const resources = await resourcesForChat(run.host, issue.id, issue);
    // Earlier reports hold an agent's summary, so they stay out of the issue, which the second reader gets too.
    const reports = issue.comments.filter(isReport).slice(-HAND_OFFS.count);
    return [
      ...(await describeIssue({ ...issue, comments: issue.comments.filter((it) => !isOurs(it)) }, tracker, signal)),
      ...reports.map(({ body }) =>
        textBlock(defuseAddresses(quoted('earlier_report', shorten(body, HAND_OFFS.bytes)))),
      ),
      ...(resources ? [textBlock(resources)] : []),
    ];
  });
}

function specText({ specs, secrets }: IssueCheckout): string {
  const overviewOf = (spec: IssueCheckout['specs'][number]): string => {
    try {
      return parseSpec(spec, secrets.redact).overview || spec.text;
    } catch {
      return spec.text;
    }
  };
  const describe = (spec: IssueCheckout['specs'][number]): string =>
    `<note>From the spec, which you can read whole in ${spec.name}:</note>\n${quoted('overview', shorten(secrets.redact(overviewOf(spec)), OVERVIEW_BYTES))}`;
  return specs.map(describe).join('\n\n');
}

function handOffsText({ run, attempt }: ActiveAttempt): string {
  const comments = attempt.mergesInto ? (run.project?.handOffs ?? []).filter((it) => !isClaim(it)) : [];
  const latest = comments.slice(-HAND_OFFS.count).map(({ body }) => quoted('hand_off', shorten(body, HAND_OFFS.bytes)));
  return latest.length > 0 ? ['<note>The project’s latest hand-offs, oldest first:</note>', ...latest].join('\n') : '';
}

function situationText(attempt: Attempt, checkCommand: string | undefined): string {
  const failures = evidenceOf(attempt.checks);
  const facts = [
    checkCommand && `The check command is: ${checkCommand}`,
    attempt.commit !== attempt.base && `An earlier attempt left work here. See it with: git diff ${attempt.base ?? ''}`,
    attempt.conflicts.length > 0 &&
      `Newer commits conflict with it. Resolve the conflicts in: ${attempt.conflicts.join(', ')}`,
    attempt.kind === 'regression' &&
      'This issue was Done, and a later change broke it. Mend it, and keep what that change added. Its old proof can be your proof.',
  ].filter(Boolean);
  const evidence = paragraphs(attempt.evidence, failures);
  return [
    facts.length > 0 && `<note>${withoutTags(facts.join('\n'))}</note>`,
    evidence && quoted('check_output', shorten(evidence, BRIEF_BYTES)),
  ]
    .filter(Boolean)
    .join('\n');
}
