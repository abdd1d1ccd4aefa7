import type { Agent } from '../../agent/agent';
import type { Entry } from '../../agent/journal/entries';
import { createMemoryJournal, type Journal, newHeader, note, observed } from '../../agent/journal/journal';
import type { OpenJournal } from '../../agent/journal/journal-store-type';
import { recover, spendIn } from '../../agent/loop';
import { textBlock } from '../../agent/model';
import type { Tool } from '../../agent/tool';
import { addSpend } from '../../base/cost';
import { describeFailure } from '../../base/failure';
import { sleep } from '../../base/waiting';
import { createBrowserToolbox } from '../../browser/checks/toolbox';
import { instructionNotes } from '../../chat/instructions';
import { reject } from '../../workspace/changes/decisions';
import { partsOf } from '../../workspace/changes/review';
import { openStagingArea } from '../../workspace/changes/staging-area';
import type { ToolScope } from '../../workspace/tools/toolbox';
import type { ActiveAttempt } from '../context';
import { limitsOf } from '../limits';
import type { Submission } from '../records';
import { attemptTitle } from '../text';
import { finishIssueTool } from './finish-issue';
import type { IssueCheckout } from './issue-checkout';
import { openingNote } from './opening';
import { INTERRUPTED, SYSTEM } from './prompt';
import { checkSubmission } from './submission';

const LOCK_POLL_MS = 200;
const REFUSAL = 'Nobody is here to approve it. Find a way within the sandbox, or say what blocks you.';

/** The model's side of one work. */
export interface Conversation {
  journal: Journal;
  agent(): Promise<Agent>;
  /** Ends its browser and its background commands, which could get in the way of the checks. */
  rest(): Promise<void>;
  close(): Promise<void>;
}

export async function openConversation(active: ActiveAttempt, checkout: IssueCheckout): Promise<Conversation> {
  const { run, attempt, signal } = active;
  const browser = createBrowserToolbox({ ...checkout, launch: watchedLaunch(active, checkout) });

  async function toolsIn(scope: ToolScope): Promise<Tool[]> {
    const handIn = async (submission: Submission): Promise<void> =>
      active.save({ submission: await checkSubmission(submission, checkout), step: 'prove' });
    return [...(await run.host.toolbox(checkout.runner, browser.toolbox)(scope)), finishIssueTool(handIn)];
  }

  async function create(): Promise<OpenJournal> {
    const header = newHeader({ system: SYSTEM, tools: [], issue: attempt.issue });
    const tools = await toolsIn(scopeOf(createMemoryJournal(header), checkout));
    return run.host.runs.journals.create({ ...header, tools: tools.map(({ definition }) => definition) });
  }

  const stored = attempt.journalId ? await reopen(active, attempt.journalId) : await create();
  const journal = observed(stored, (entry) => record(active, entry));
  const scope = scopeOf(journal, checkout);
  const tools = await toolsIn(scope);
  const isOpened = (): boolean => journal.entries.some((entry) => entry.type === 'note' && entry.pinned);
  const post = (typed: string): void => {
    const text = checkout.secrets.redact(typed.toWellFormed());
    journal.append({ type: 'message', text, attachments: [], content: [textBlock(text)] });
  };

  recover(journal);
  if (isOpened()) journal.append(note(INTERRUPTED, { label: 'Resumed' }));
  await active.save({ journalId: journal.header.id, spend: spendIn(journal.entries) });
  run.inboxes.set(attempt.id, post);

  async function rest(): Promise<void> {
    await Promise.all([browser.close(), ...checkout.runner.background().map((job) => job.stop())]);
  }

  return {
    journal,
    rest,
    async agent() {
      if (!isOpened()) {
        for (const it of [...(await instructionNotes(scope)), await openingNote(active, checkout)]) journal.append(it);
        const fromPerson = attempt.brief ? `\n\nIt was sent back with this note:\n${attempt.brief}` : '';
        post(
          `${attempt.kind === 'set_up' ? attemptTitle(attempt) : `Work on ${attempt.issue.identifier}`}.${fromPerson}`,
        );
      }
      return {
        journal,
        tools,
        model: await run.host.model(run.options.model),
        limits: limitsOf(active),
        caps: [run.cap],
        redact: checkout.secrets.redact,
        approver: {
          decide(request) {
            const consent = checkout.consentTo(request);
            return Promise.resolve(consent ? { approved: true, ...consent } : { approved: false, note: REFUSAL });
          },
        },
        onProgress: (progress) => run.listener.onProgress?.(attempt.id, progress),
        async gatherNotes() {
          await run.control.proceed(signal);
          await scope.untilReviewed(signal);
        },
      };
    },
    async close() {
      run.inboxes.delete(attempt.id);
      await rest().finally(() => stored.close());
    },
  };
}

function scopeOf(journal: Journal, { workspace, secrets }: IssueCheckout): ToolScope {
  const area = openStagingArea(journal, workspace);
  return {
    area,
    secrets,
    seen: new Map(),
    acceptAs: () => 0,
    // An edit stays staged only if it could not be written, and no review will come for it.
    async untilReviewed() {
      for (const review of await area.reviews()) await reject(area, review.change.file, partsOf(review));
    },
  };
}

/** The work is ours, so a lock on its journal is that of a dead process, and soon goes stale. */
async function reopen({ run, signal }: ActiveAttempt, id: string): Promise<OpenJournal> {
  for (;;) {
    const journal = await run.host.runs.journals.open(id);
    if (journal.writable) return journal;
    await sleep(LOCK_POLL_MS, signal);
  }
}

function record(active: ActiveAttempt, entry: Entry): void {
  const { run, attempt } = active;
  run.listener.onEntry?.(attempt.id, entry);
  if (entry.type !== 'reply') return;
  Promise.all([
    active.save({ spend: addSpend(attempt.spend, entry.spend) }),
    run.save({ spend: addSpend(run.record.spend, entry.spend) }),
  ]).catch((error: unknown) => run.control.halt(error));
}

/** A model that wanted a browser and had none has not seen its work, whatever it says. */
function watchedLaunch(active: ActiveAttempt, { launch }: IssueCheckout): IssueCheckout['launch'] {
  return async (options) => {
    try {
      const browser = await launch(options);
      if (active.attempt.browserProblem) await active.save({ browserProblem: undefined });
      return browser;
    } catch (error) {
      await active.save({ browserProblem: describeFailure(error).message });
      throw error;
    }
  };
}
