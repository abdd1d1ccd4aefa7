import { openQuestion } from '../../agent/journal/questions';
import { sourcesOf } from '../../app/app';
import { paragraphs } from '../../base/markdown';
import { shorten } from '../../base/text';
import { titleOf } from '../../chat/history';
import { proposedPlan } from '../../chat/plan-first';
import { calledSkill, findSkills } from '../../instructions/skills';
import { latestUndoableTurn, undoTurn } from '../../workspace/changes/undo';
import type { Outcome } from '../arguments';
import type { Host } from '../host';
import { type Dialog, isQuit } from '../terminal/choose';
import { costText } from '../terminal/format';
import { plainLine } from '../terminal/text';
import type { Session } from './session';

const HELP = `review     Go through the changes that are still staged
recheck    Run the tests and checks again on those changes
plan       Turn Plan first on or off: nothing changes until you approve a plan
prove      Check that their test fails without them and passes with them
undo       Take back the latest turn’s accepted changes
continue   Go on after a limit, a fault or a stop
model      Say which model this is
quit       Leave, as Ctrl+D does

Ctrl+C stops the agent. @path attaches a file, and @ENG-42 an issue.
End a line with \\ to add another.`;

export async function converse(session: Session, dialog: Dialog, host: Host, task?: string): Promise<Outcome> {
  const { screen, keyboard } = dialog;
  const { chat } = session;
  const { err } = screen;

  async function review(signal: AbortSignal): Promise<void> {
    if ((await chat.area.reviews()).length === 0) screen.note('Nothing is staged.');
    const remarks = await session.review(signal);
    if (remarks) await session.work(remarks, signal);
  }

  async function undo(): Promise<void> {
    const turn = latestUndoableTurn(chat.journal.entries);
    if (turn === undefined) screen.note('There is nothing to undo.');
    // The chat itself says what was left, and why.
    else if ((await undoTurn(chat.area, turn)).length === 0) screen.note('Changes undone.');
  }

  async function help(): Promise<void> {
    const skills = (await findSkills(sourcesOf(host))).filter(({ isForUser }) => isForUser);
    const rows = skills.map(({ name, description }) => plainLine(`/${name.padEnd(9)} ${shorten(description, 100)}`));
    screen.say(paragraphs(HELP, rows.join('\n')));
  }

  function togglePlan(): void {
    chat.setPlanFirst(!chat.plansFirst);
    screen.note(chat.plansFirst ? 'Plan first is on: nothing changes until you approve a plan.' : 'Plan first is off.');
  }

  const words = new Map<string, (signal: AbortSignal) => unknown>([
    ['help', help],
    ['review', review],
    ['recheck', (signal) => session.recheck(signal)],
    ['plan', togglePlan],
    ['prove', (signal) => session.prove(signal)],
    ['undo', undo],
    ['model', () => screen.note(`The model is ${session.modelId}. To change it, quit and use --continue --model ID.`)],
    ['continue', (signal) => session.work(chat.transcript.items.length > 0 ? undefined : 'continue', signal)],
  ]);

  /** Ctrl+C ends this action, not the conversation. */
  async function act(action: (signal: AbortSignal) => unknown): Promise<void> {
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, host.signal]);
    keyboard.onInterrupt = () => stop.abort();
    try {
      await action(signal);
    } catch (error) {
      if (!signal.aborted) screen.problem(host.explain(error));
    }
    screen.status();
  }

  greet(session, host);
  const { entries } = chat.journal;
  if (openQuestion(entries) ?? proposedPlan(entries)) await act((signal) => session.work(undefined, signal));
  else if ((await chat.area.reviews()).length > 0) await act(review);
  if (task) await act((signal) => session.work(task, signal));
  while (!host.signal.aborted) {
    screen.say('');
    const typed = await keyboard.message(err(['bold', 'cyan'], '> '), host.signal).catch((error: unknown) => {
      if (!host.signal.aborted) throw error;
    });
    const word = typed?.trim().toLowerCase().replace(/^\//, '') ?? 'quit';
    if (isQuit(word)) break;
    // With its slash, a name such as /review is the user's own skill before it is ours.
    const command = (await calledSkill(sourcesOf(host), typed?.trim() ?? '')) ? undefined : words.get(word);
    if (word) await act(command ?? ((signal) => session.work(typed ?? '', signal)));
  }

  if (chat.transcript.current.turn > 1) screen.note(`In all: ${costText(chat.transcript.spend)}`);
  return (await session.reportLeftovers()) || host.signal.aborted ? 'unfinished' : 'done';
}

function greet({ chat, modelId }: Session, { screen, folder }: Host): void {
  const { err } = screen;
  const { journal } = chat;
  const facts = [
    folder,
    modelId,
    chat.plansFirst && 'plan first',
    chat.acceptsEdits && 'edits are written without review',
  ].filter(Boolean);
  screen.say(`${err('bold', 'Throughline')} ${err('dim', plainLine(facts.join(' · ')))}`);
  if (journal.header.issue ?? chat.transcript.items.length > 0) {
    screen.say(
      `${err('cyan', plainLine(journal.header.issue?.identifier ?? 'Continuing:'))} ${plainLine(titleOf(journal))}`,
    );
  }
  screen.note('Type a task or a question. help lists the commands, and quit leaves.');
}
