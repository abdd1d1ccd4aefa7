import { type Git, records } from '../base/git';
import { oneLine } from '../base/text';

const SAMPLE = 50;
const ID = String.raw`[A-Z][A-Z\d]{0,9}-\d+`;
const TYPES = 'feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert';

/** The start of a subject in each form. The first that fits counts. */
const FORMS = {
  'type(id):': new RegExp(String.raw`^(?:${TYPES})\(${ID}\)!?: `),
  'type:': new RegExp(String.raw`^(?:${TYPES})(?:\([^)]+\))?!?: `),
  '[id]': new RegExp(String.raw`^\[${ID}\]:? `),
  'id:': new RegExp(`^${ID}: `),
  id: new RegExp(`^${ID} (?:- )?`),
  plain: /^/,
};
type Form = keyof typeof FORMS;

/** How a repository words its commits' subjects. The forms with a type are Conventional Commits. */
export interface MessageStyle {
  form: Form;
  isLowerCase: boolean;
}

export interface Subject {
  title: string;
  identifier?: string;
  /** The labels, which tell a fix from a feature. */
  labels?: string[];
}

const formOf = (subject: string): Form =>
  (Object.keys(FORMS) as Form[]).find((form) => FORMS[form].test(subject)) ?? 'plain';

/** The style of most recent commits behind `tip`. Bots and merges have styles of their own, and do not count. */
export async function messageStyleOf(git: Git, tip = 'HEAD'): Promise<MessageStyle> {
  const { bytes } = await git.attempt(['log', '-z', '--no-merges', `-${SAMPLE}`, '--format=%an%n%s', tip, '--']);
  const subjects = records(bytes.toString())
    .map((record) => record.split('\n'))
    .flatMap(([author = '', subject = '']) => (author.endsWith('[bot]') ? [] : [subject]));
  const groups = (Object.keys(FORMS) as Form[]).map((form) => ({
    form,
    words: subjects.filter((it) => formOf(it) === form).map((it) => it.replace(FORMS[form], '')),
  }));
  const [most] = groups.sort((a, b) => b.words.length - a.words.length);
  if (!most?.words.length) return { form: 'plain', isLowerCase: false };
  const lowerCase = most.words.filter((words) => /^\p{Ll}/u.test(words));
  return { form: most.form, isLowerCase: lowerCase.length > most.words.length / 2 };
}

/** Words a subject in that style. A title that is in it already keeps its start. */
export function subjectIn({ form, isLowerCase }: MessageStyle, { title, identifier, labels = [] }: Subject): string {
  const line = oneLine(title).replace(/(?<!\.)\.$/, '');
  if (form !== 'plain' && FORMS[form].test(line)) return line;
  const isFix = /^fix/i.test(line) || labels.some((label) => /\b(bug|defect|regression)/i.test(label));
  const type = isFix ? 'fix' : 'feat';
  const starts: Record<Form, string | undefined> = {
    'type(id):': identifier ? `${type}(${identifier}): ` : `${type}: `,
    'type:': `${type}: `,
    '[id]': identifier && `[${identifier}] `,
    'id:': identifier && `${identifier}: `,
    id: identifier && `${identifier} `,
    plain: '',
  };
  const words = form.startsWith('type') ? line.replace(/^fix(es)?:? /i, '') : line;
  // Only an ordinary word changes its case: not CSRF, iOS or parse_date.
  const cased = words.replace(/^\p{L}(?=\p{Ll}*(?: |$))/u, (it) => (isLowerCase ? it.toLowerCase() : it.toUpperCase()));
  return `${starts[form] ?? ''}${cased}`;
}
