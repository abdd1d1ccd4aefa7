import type { Agent, Progress } from '../agent/agent';
import { buildAgent } from '../agent/definition';
import type { Ending, Entry, EntryOf } from '../agent/journal/entries';
import { waitingInputs } from '../agent/journal/history';
import { type Journal, observed } from '../agent/journal/journal';
import { extendTranscript, type Transcript, transcriptOf } from '../agent/journal/transcript';
import { runAgent } from '../agent/loop';
import { textBlock } from '../agent/model';
import { describeFailure, Failure } from '../base/failure';
import { byteLength } from '../base/text';
import { untilAborted } from '../base/waiting';
import { watchInstructions } from '../instructions/instructions';
import { calledSkill, skillNotes } from '../instructions/skills';
import type { DraftScope } from '../shell/tools/chat-draft';
import type { StagingArea } from '../workspace/changes/staging-area';
import { type Attachment, redactBlocks, refuseIfSecret } from './attachment';
import { watchEditFeedback } from './edit-feedback';
import { mentionNotes } from './mentions';
import { approvalOf, isPlanning, planningNotes, proposedPlan } from './plan-first';
import { chatAgent, type ChatSetup, createScope } from './setup';
import { refuseUnknownCommand } from './slash';

const MAX_MESSAGE_BYTES = 200_000;

export interface ChatListener {
  onEntry?(entry: Entry): void;
  onProgress?(progress: Progress): void;
}

export interface Chat {
  readonly journal: Journal;
  readonly area: StagingArea;
  /** What its tools work with. */
  readonly scope: DraftScope;
  readonly transcript: Transcript;
  readonly acceptsEdits: boolean;
  readonly plansFirst: boolean;
  /** Stores the message. An agent that is at work reads it at its next step; otherwise call `run`. */
  post(text: string, attachments?: Attachment[]): Promise<void>;
  /** Works on what was posted, or goes on after a limit or a fault. Joins the run that is under way, if any. */
  run(): Promise<Ending>;
  /** Resolves once the run has ended. */
  stop(): Promise<void>;
  setAcceptsEdits(on: boolean): void;
  /** Holds every change back until `approvePlan`, or until it is turned off. */
  setPlanFirst(on: boolean): void;
  /** Posts the approval of the plan that is proposed, or of the user's version of it. Then call `run`. */
  approvePlan(edited?: string): Promise<void>;
}

export function openChat(stored: Journal, setup: ChatSetup, listener: ChatListener = {}): Chat {
  const { secrets } = setup;
  const transcript = transcriptOf(stored.entries);
  const journal = observed(stored, (entry) => {
    extendTranscript(transcript, entry);
    feedback.observe(entry);
    scope.draft?.observe(entry);
    listener.onEntry?.(entry);
  });
  const acceptsEdits = (): boolean => journal.entries.findLast((entry) => entry.type === 'mode')?.acceptEdits ?? false;
  const scope = createScope(journal, setup, () => (acceptsEdits() ? transcript.current.turn : undefined));
  const feedback = watchEditFeedback(scope, setup.language);
  const conventions = watchInstructions(journal, setup);
  const expanded = new WeakSet<Entry>();
  let surroundings: Promise<string> | undefined;
  let running: { ending: Promise<Ending>; stop: AbortController } | undefined;

  const hasOpened = (): boolean =>
    journal.entries.some((entry) => entry.type === 'delivered' || (entry.type === 'note' && entry.pinned));

  async function openingNotes(signal: AbortSignal): Promise<EntryOf<'note'>[]> {
    if (hasOpened()) return [];
    const { issue } = journal.header;
    const looking = surroundings ?? setup.surroundings();
    surroundings = undefined;
    const [instructions, where] = await Promise.all([conventions.opening(), untilAborted(looking, signal)]);
    const notes: EntryOf<'note'>[] = [{ type: 'note', content: [textBlock(where)], pinned: true }, ...instructions];
    if (!issue) return notes;
    const content = [
      textBlock('<note>This chat is about the issue below.</note>'),
      ...(await setup.describeIssue(issue.id, signal)),
    ];
    return [...notes, { type: 'note', content, pinned: true }];
  }

  async function gatherNotes(signal: AbortSignal): Promise<void> {
    const add = (notes: EntryOf<'note'>[]): void => {
      for (const note of notes) journal.append({ ...note, content: redactBlocks(note.content, secrets) });
    };
    add(await openingNotes(signal));
    add(await conventions.arrived());
    add(await feedback.take());
    add(planningNotes(journal.entries));
    // More messages can arrive while the mentions of one are fetched.
    for (;;) {
      const message = waitingInputs(journal.entries).find((input) => input.type === 'message' && !expanded.has(input));
      if (message?.type !== 'message') return;
      add(await skillNotes(setup, message.text));
      add(await mentionNotes(message.text, scope, setup.describeIssue, signal));
      expanded.add(message);
    }
  }

  async function prepareAgent(signal: AbortSignal, needsSecrets: boolean): Promise<Agent> {
    const onProgress = (progress: Progress): void => listener.onProgress?.(progress);
    const building = buildAgent(
      chatAgent(setup),
      { journal, onProgress, gatherNotes: () => gatherNotes(signal) },
      scope,
    );
    const [agent] = await Promise.all([building, needsSecrets && secrets.refresh(signal)]);
    return agent;
  }

  async function work(signal: AbortSignal): Promise<Ending> {
    // `post` has just read the secret files. A run that continues without a new message must read them itself.
    const needsSecrets = journal.entries.at(-1)?.type !== 'message';
    let agent: Agent;
    try {
      agent = await untilAborted(prepareAgent(signal, needsSecrets), signal);
    } catch (error) {
      const ending: Ending = signal.aborted
        ? { reason: 'stopped' }
        : { reason: 'failed', failure: describeFailure(error) };
      journal.append({ type: 'started' });
      journal.append({ type: 'end', ...ending });
      return ending;
    }
    return runAgent(agent, signal);
  }

  const chat: Chat = {
    journal,
    area: scope.area,
    scope,
    transcript,
    get acceptsEdits() {
      return acceptsEdits();
    },
    get plansFirst() {
      return isPlanning(journal.entries);
    },
    async post(typed, attachments = []) {
      if (byteLength(typed) > MAX_MESSAGE_BYTES) {
        throw new Failure(
          'too_long',
          'A message can be at most 200 KB. Save the text as a file and mention it with @.',
        );
      }
      if (!(await calledSkill(setup, typed.trim()))) refuseUnknownCommand(typed.trim());
      // Both ask git, so this costs little beside the search for secrets.
      if (!hasOpened()) surroundings = setup.surroundings();
      await secrets.refresh();
      // A file can turn out to be a secret one after some of it was attached.
      for (const attachment of attachments) refuseIfSecret(attachment, secrets);
      const text = secrets.redact(typed.trim().toWellFormed());
      const content = [
        ...redactBlocks(
          attachments.flatMap((it) => it.content),
          secrets,
        ),
        ...(text ? [textBlock(text)] : []),
      ];
      if (content.length === 0) throw new Failure('refused', 'The message is empty.');
      journal.append({ type: 'message', text, attachments: attachments.map(({ label }) => label), content });
    },
    run() {
      const stop = new AbortController();
      running ??= { stop, ending: work(stop.signal).finally(() => (running = undefined)) };
      return running.ending;
    },
    async stop() {
      running?.stop.abort();
      await running?.ending;
    },
    setAcceptsEdits: (on) => journal.append({ type: 'mode', acceptEdits: on }),
    setPlanFirst: (on) => journal.append({ type: 'mode', acceptEdits: acceptsEdits(), planFirst: on }),
    async approvePlan(edited) {
      const proposed = proposedPlan(journal.entries);
      if (proposed === undefined) throw new Failure('not_found', 'No plan is waiting for approval.');
      const approval = approvalOf(proposed, edited);
      // At once, so that a second click finds no plan.
      chat.setPlanFirst(false);
      await chat.post(approval).catch((error: unknown) => {
        chat.setPlanFirst(true);
        throw error;
      });
    },
  };
  return chat;
}
