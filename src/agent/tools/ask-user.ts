import * as z from 'zod';
import { Failure } from '../../base/failure';
import { type Journal } from '../journal/journal';
import { askingResult } from '../journal/questions';
import { defineTool, type Tool, type ToolOutput } from '../tool';

const MAX = { options: 8, optionLength: 200, questionLength: 4_000 };

const NOBODY = 'Nobody is here to answer. Make the sensible choice, and say what you assumed.';
const UNANSWERED =
  'No answer was given. If a message follows, it was written before the question was shown. Otherwise make the sensible choice, and say what you assumed.';

const isShort = (options: string[]): boolean =>
  options.length <= MAX.options && options.every(({ length }) => length <= MAX.optionLength);

const input = z.object({
  question: z.string().refine((it) => it.trim() && it.length <= MAX.questionLength, 'Ask one short question'),
  options: z
    .array(z.string())
    .refine(isShort, `Give at most ${MAX.options}, of up to ${MAX.optionLength} characters each`)
    .optional(),
});

/** Who answers: a person who is there, one who may come days later, or nobody. */
export type Answerer = 'present' | 'away' | 'nobody';

const DESCRIPTIONS: Record<Answerer, string> = {
  present: 'Ask the user what you cannot find out or sensibly assume, and wait. Offer the likely answers as options.',
  away: 'Ask a person, with the likely answers as options. The work stops until they answer, maybe for days, so ask only what you cannot find out or sensibly assume.',
  nobody: 'Ask the user, with the likely answers as options. Nobody may be there to answer.',
};

export function askUserTool(answerer: Answerer, journal: Journal, redact: (text: string) => string): Tool {
  const shown = (text: string): string => redact(text.trim().toWellFormed());
  return defineTool({
    name: 'ask_user',
    description: DESCRIPTIONS[answerer],
    input,
    // It runs in order, so that a second question sees the first.
    readOnly: false,
    onlyLooks: () => true,
    prepare({ question, options = [] }) {
      if (askingResult(journal.entries)) throw new Failure('refused', 'Not asked. Ask one question at a time.');
      const line = { verb: 'Asked', subject: shown(question) };
      const output: ToolOutput =
        answerer === 'nobody'
          ? { content: NOBODY, line: { ...line, remark: 'nobody is here to answer' } }
          : {
              content: UNANSWERED,
              question: { text: line.subject, options: [...new Set(options.map(shown))].filter(Boolean) },
            };
      return { line, run: () => Promise.resolve(output) };
    },
  });
}
