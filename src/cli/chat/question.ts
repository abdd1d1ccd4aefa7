import type { Question } from '../../agent/journal/entries';
import { ask, type Dialog, listChoices } from '../terminal/choose';
import { plain } from '../terminal/text';

/** An option's number stands for the option. Any other words are the answer themselves. */
export async function askQuestion(dialog: Dialog, { text, options }: Question, signal: AbortSignal): Promise<string> {
  const { screen } = dialog;
  screen.say(`\n${screen.err('bold', plain(text))}`);
  if (options.length > 0) listChoices(screen, options);
  for (;;) {
    screen.note(options.length > 0 ? 'Type a number or your own answer, then Enter.' : 'Type your answer, then Enter.');
    const typed = (await ask(dialog, signal)).trim();
    if (typed) return (/^\d+$/.test(typed) ? options[Number(typed) - 1] : undefined) ?? typed;
  }
}
