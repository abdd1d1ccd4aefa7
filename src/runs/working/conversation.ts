import type { Agent, Progress } from '../../agent/agent';
import { type AgentDefinition, buildAgent, headerFor } from '../../agent/definition';
import type { Entry } from '../../agent/journal/entries';
import { type Journal, note, observed } from '../../agent/journal/journal';
import type { OpenJournal } from '../../agent/journal/journal-store';
import { openQuestion } from '../../agent/journal/questions';
import { recover, spendIn } from '../../agent/loop';
import { textBlock } from '../../agent/model';
import { webTools } from '../../agent/web';
import { addSpend } from '../../base/cost';
import { describeFailure, Failure } from '../../base/failure';
import { sleep } from '../../base/waiting';
import { createBrowserToolbox } from '../../browser/checks/toolbox';
import { watchInstructions } from '../../instructions/instructions';
import { reject } from '../../workspace/changes/decisions';
import { partsOf } from '../../workspace/changes/review';
import { openStagingArea } from '../../workspace/changes/staging-area';
import type { Files } from '../../workspace/tools/files';
import type { Toolbox, ToolScope } from '../../workspace/tools/toolbox';
import { type ActiveAttempt, conclude, pausingOnFaults } from '../context';
import { limitsOf } from '../limits';
import { passAnswerOn } from '../questions';
import type { Submission } from '../records';
import { attemptTitle } from '../text';
import { finishIssueTool } from './finish-issue';
import type { IssueCheckout } from './issue-checkout';
import { openingNote } from './opening';
import { INTERRUPTED, SYSTEM } from './prompt';
import { announce, isAnnounced } from './round';
import { checkSubmission } from './submission';

const LOCK_POLL_MS = 200;
const REFUSAL = 'Nobody is here to approve it. Find a way within the sandbox, or say what blocks you.';

/** An attempt's conversation with the model. */
export interface Conversation {
  journal: Journal;
  files: Files;
  agent(): Promise<Agent>;
  /** Ends its browser and its background commands, which could get in the way of the checks. */
  rest(): Promise<void>;
  close(): Promise<void>;
}

export async function openConversation(active: ActiveAttempt, checkout: IssueCheckout): Promise<Conversation> {
  const { run, attempt, signal } = active;
  const browser = createBrowserToolbox({ ...checkout, launch: watchedLaunch(active, checkout) });

  // A set-up cannot be sent back, so nothing could answer it.
  const answerer = attempt.kind === 'set_up' ? 'nobody' : 'away';
  const definition = attemptAgent(active, checkout, run.host.toolbox(checkout.runner, browser.toolbox, answerer));
  const stored = attempt.journalId
    ? await reopen(active, attempt.journalId)
    : await run.host.runs.journals.create(await headerFor(definition, (it) => scopeOf(it, checkout), attempt.issue));
  const journal = observed(stored, (entry) => record(active, entry));
  const scope = scopeOf(journal, checkout);
  const instructions = watchInstructions(journal, { workspace: checkout.workspace, secrets: checkout.secrets });
  const isOpened = (): boolean => journal.entries.some((entry) => entry.type === 'note' && entry.pinned);
  const isTold = (text: string): boolean =>
    journal.entries.some((entry) => entry.type === 'message' && entry.text.includes(checkout.secrets.redact(text)));
  const post = (typed: string): void => {
    const text = checkout.secrets.redact(typed.toWellFormed());
    journal.append({ type: 'message', text, attachments: [], content: [textBlock(text)] });
  };

  recover(journal);
  if (isOpened() && isAnnounced(journal, attempt) && !openQuestion(journal.entries))
    journal.append(note(INTERRUPTED, { label: 'Resumed' }));
  await active.save({ journalId: journal.header.id, spend: spendIn(journal.entries) });
  // Work that is resumed can be given a new note, also after it was handed in.
  const hasNewNote = (): boolean => attempt.brief !== undefined && !isTold(attempt.brief.toWellFormed());
  if (attempt.step === 'prove' && hasNewNote()) await active.save({ step: 'implement' });
  run.inboxes.set(attempt.id, post);

  async function rest(): Promise<void> {
    await Promise.all([browser.close(), ...checkout.runner.background().map((job) => job.stop())]);
  }

  return {
    journal,
    files: scope,
    rest,
    async agent() {
      if (!isOpened()) {
        for (const it of [...(await instructions.opening()), await openingNote(active, checkout)]) journal.append(it);
        const fromPerson = attempt.brief ? `\n\nThe user adds this note:\n${attempt.brief}` : '';
        post(
          `${attempt.kind === 'set_up' ? attemptTitle(attempt) : `Work on ${attempt.issue.identifier}`}.${fromPerson}`,
        );
      }
      await passAnswerOn(active, journal, post);
      if (attempt.brief && hasNewNote()) post(attempt.brief);
      announce(journal, attempt);
      const onProgress = (progress: Progress): void => run.listener.onProgress?.(attempt.id, progress);
      async function gatherNotes(): Promise<void> {
        await pausingOnFaults(run, signal, () => run.control.proceed(signal));
        await scope.untilReviewed(signal);
        for (const it of await instructions.arrived()) journal.append(it);
      }
      return buildAgent(definition, { journal, onProgress, gatherNotes }, scope);
    },
    async close() {
      run.inboxes.delete(attempt.id);
      await rest().finally(() => stored.close());
    },
  };
}

function attemptAgent(active: ActiveAttempt, checkout: IssueCheckout, toolbox: Toolbox): AgentDefinition<ToolScope> {
  const { run } = active;
  async function handIn(submission: Submission): Promise<void> {
    const { round, submission: earlier } = active.attempt;
    const checked = await checkSubmission(submission, checkout);
    await active.save({ submission: { ...checked, proof: checked.proof ?? (round && earlier?.proof) }, step: 'prove' });
  }
  async function putBack(summary: string): Promise<void> {
    if (active.attempt.kind !== 'issue' || active.attempt.pullRequest)
      throw new Failure('refused', 'This task is known to be about this repository.');
    await conclude(active, 'elsewhere', (await checkSubmission({ summary }, checkout)).summary);
  }
  // Not `get_issue`, since a report on an issue holds an agent's words.
  const fetching = webTools({ searches: 0, fetches: run.host.maxFetches(), sources: ['ask_user'] });
  return {
    prompt: SYSTEM,
    tools: async (scope) => [...(await toolbox(scope)), finishIssueTool(handIn, putBack), ...fetching],
    tuning: { effort: run.options.effort },
    approver: {
      decide(request) {
        const consent = checkout.consentTo(request);
        return Promise.resolve(consent ? { approved: true, ...consent } : { approved: false, note: REFUSAL });
      },
    },
    limits: () => limitsOf(run.options, active.attempt.spend),
    caps: [run.cap],
    model: () => run.host.model(run.options.model),
    redact: checkout.secrets.redact,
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

/** This run has claimed the attempt, so only a dead process can hold its journal, and that lock soon goes stale. */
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
  if (!('spend' in entry)) return;
  // If the disk cannot take the figures now, they are saved with the next step.
  void Promise.allSettled([
    active.save({ spend: addSpend(attempt.spend, entry.spend) }),
    run.save({ spend: addSpend(run.record.spend, entry.spend) }),
  ]);
}

/** Records whether the browser failed to start, since the model has then not seen its pages, whatever it says. */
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
