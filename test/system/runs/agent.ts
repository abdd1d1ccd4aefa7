import { type MessagesRequest, toolUse } from '../../stand-ins/anthropic';

// A scripted model for many conversations at once, and the smallest project that has something to prove.

export const write = (file_path: string, content: string) => toolUse('write_file', { file_path, content });
export const command = (text: string, more = {}) => toolUse('run_command', { command: text, ...more });
export const finish = (proof?: object, more = {}) =>
  toolUse('finish_issue', { summary: 'It works now.', proof, ...more });
export const review = (...objections: string[]) => toolUse('submit_review', { objections });
export const proofOf = (name: string) => ({ command: `sh test/${name}.sh`, files: [`test/${name}.sh`] });

/** Its check runs each script in test/. */
export const TINY = {
  'check.sh': 'for file in test/*.sh; do sh "$file" || { echo "$file:1 failed"; exit 1; }; done\n',
  'test/smoke.sh': 'test -f check.sh\n',
  'src/base.txt': 'base\n',
};

/** The files of a feature that is there, with its test. */
export const featureFiles = (name: string) => ({
  [`src/${name}.txt`]: `${name}\n`,
  [`test/${name}.sh`]: `grep -q ${name} src/${name}.txt\n`,
});

export const edits = (name: string) => Object.entries(featureFiles(name)).map(([path, text]) => write(path, text));

/** One reply that builds a feature and proves it. */
export const feature = (name: string, more = {}) => [...edits(name), finish(proofOf(name), more)];

/** An issue's identifier, or `set-up`. */
export function subjectOf({ messages }: MessagesRequest) {
  return /linear_issue identifier=\\"([\w-]+)/.exec(JSON.stringify(messages[0]))?.[1] ?? 'set-up';
}

export const isForReader = ({ tools = [] }: MessagesRequest) => tools.some(({ name }) => name === 'submit_review');

/**
 * Each subject has a reply for each turn of its conversation, and repeats its last. Since the turn is read from the
 * request, a conversation that is resumed goes on where it was. Any other issue builds a feature named after itself.
 * An issue's second reader is the subject `ENG-1 reader`, and by default has no objection.
 */
export function scripted(scripts: Record<string, unknown[]> = {}) {
  return (request: MessagesRequest) => {
    const subject = subjectOf(request);
    const replies = isForReader(request)
      ? (scripts[`${subject} reader`] ?? [review()])
      : (scripts[subject] ?? [feature(subject.toLowerCase())]);
    const turn = request.messages.filter(({ role }) => role === 'assistant').length;
    const reply = replies[Math.min(turn, replies.length - 1)];
    return typeof reply === 'function' ? reply(request) : reply;
  };
}
