import type { Keyboard } from './keyboard';
import type { Screen } from './screen';
import { plainLine } from './text';

export interface Dialog {
  screen: Screen;
  keyboard: Keyboard;
  /** Stops the whole command, which aborts every signal. */
  quit: () => void;
}

export interface Choice {
  key: string;
  label: string;
  /** Text may follow the key, such as the reason after a no. */
  takesText?: boolean;
}

const WORDS: Record<string, string> = { yes: 'y', no: 'n', all: 'a', edit: 'e', accept: 'y', reject: 'n' };

export const isQuit = (typed: string): boolean => /^\/?(quit|exit)$/i.test(typed);

export async function ask({ screen, keyboard, quit }: Dialog, signal: AbortSignal): Promise<string> {
  const answer = await keyboard.answer(screen.err(['bold', 'cyan'], '? '), signal);
  if (isQuit(answer)) quit();
  signal.throwIfAborted();
  return answer;
}

/** Asks until the answer is one of the choices. There is no default, so a stray Enter decides nothing. */
export async function choose(
  dialog: Dialog,
  choices: Choice[],
  signal: AbortSignal,
): Promise<{ key: string; text: string }> {
  const { screen } = dialog;
  const { err } = screen;
  screen.say(choices.map(({ key, label }) => `${err(['bold', 'cyan'], `[${key}]`)} ${plainLine(label)}`).join('  '));
  for (;;) {
    const answer = await ask(dialog, signal);
    const [, first = '', text = ''] = /^([^\s,]*)[\s,]*(.*)$/s.exec(answer) ?? [];
    const key = WORDS[first.toLowerCase()] ?? first.toLowerCase();
    if (choices.some((choice) => choice.key === key && (choice.takesText === true || !text))) return { key, text };
    screen.note(`Type one of ${choices.map((choice) => choice.key).join(', ')}, then Enter.`);
  }
}

/** Undefined if the user gives no answer. */
export async function pick<T>(
  dialog: Dialog,
  items: T[],
  nameOf: (item: T) => string,
  signal: AbortSignal,
): Promise<T | undefined> {
  const { screen } = dialog;
  listChoices(screen, items.map(nameOf));
  for (;;) {
    const answer = await ask(dialog, signal);
    const item = items[Number(answer) - 1];
    if (item !== undefined || !answer) return item;
    screen.note(`Type a number from 1 to ${items.length}, then Enter.`);
  }
}

export function listChoices(screen: Screen, names: string[]): void {
  const rows = names.map((name, index) => `${screen.err('cyan', String(index + 1).padStart(3))}  ${plainLine(name)}`);
  screen.say(rows.join('\n'));
}
