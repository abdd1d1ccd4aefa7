import { Command as Parser, Option as ParserOption } from 'commander';
import { type Effort, EFFORTS } from '../base/limits';

/** The call itself is wrong, so trying it again unchanged cannot help. */
export class UsageError extends Error {
  constructor(
    message: string,
    readonly command?: string,
  ) {
    super(message);
  }
}

const READERS = {
  text: { wants: 'a value', read: (text: string) => text.trim() || undefined },
  count: {
    wants: 'a whole number above 0',
    read: (text: string) => (/^\d{1,9}$/.test(text) && Number(text)) || undefined,
  },
  effort: {
    wants: `one of ${EFFORTS.join(', ')}`,
    read: (text: string) => EFFORTS.find((level) => level === text.toLowerCase()),
  },
  usd: {
    wants: 'an amount in dollars above 0, such as 2.50',
    read: (text: string) => Number(/^\$?(\d{0,9}(?:\.\d+)?)$/.exec(text)?.[1]) || undefined,
  },
};

type Option = { help: string; short?: string } & (
  { type: 'flag' } | { type: keyof typeof READERS | 'texts'; placeholder: string; max?: number }
);
export type Options = Record<string, Option>;

type Values<Given extends Options> = {
  [Name in keyof Given]?: {
    flag: true;
    text: string;
    texts: string[];
    count: number;
    usd: number;
    effort: Effort;
  }[Given[Name]['type']];
};

const COMMON_OPTIONS = {
  'project-dir': { type: 'text', placeholder: 'DIR', help: 'Work in DIR, not in the current folder' },
  'env-file': { type: 'text', placeholder: 'FILE', help: 'Read keys and addresses from FILE' },
  help: { type: 'flag', short: 'h', help: 'Show this help' },
  version: { type: 'flag', short: 'v', help: 'Show the version' },
} as const satisfies Options;

export type CommonArgs = Values<typeof COMMON_OPTIONS> & { operands: string[] };
export type Args<Given extends Options> = Values<Given> & CommonArgs;
export type Outcome = 'done' | 'unfinished';

export interface Command {
  summary: string;
  /** Each way to call it, after its name. */
  usage: string[];
  description: string;
  maxOperands: number;
  options: Options;
}

type Call<Name> =
  { kind: 'help'; name: Name | undefined } | { kind: 'version' } | { kind: 'run'; name: Name; args: CommonArgs };

/** Knows the common options, and those of `command`. */
export function parserFor(command?: Command): Parser {
  const parser = new Parser('throughline').helpOption(false).helpCommand(false);
  for (const [name, option] of Object.entries<Option>({ ...command?.options, ...COMMON_OPTIONS })) {
    // Commander would take the next option as a required value. So values are optional here, and checked in valueOf.
    const value = option.type === 'flag' ? '' : ` [${option.placeholder}]`;
    const flags = `${option.short ? `-${option.short}, ` : ''}--${name}${value}`;
    const group = command && name in COMMON_OPTIONS ? 'Common options:' : 'Options:';
    const parsed = new ParserOption(flags, option.help).helpGroup(group);
    // It can be repeated. One with no value counts as empty.
    if (option.type === 'texts') parsed.preset('').argParser((text, earlier?: string[]) => [...(earlier ?? []), text]);
    parser.addOption(parsed);
  }
  return parser;
}

export function parseCall<Name extends string>(words: string[], commands: Record<Name, Command>): Call<Name> {
  const names = Object.keys(commands) as Name[];
  const common = parserFor().parseOptions(words);
  const [first, topic] = [...common.operands, ...common.unknown.filter((word) => !word.startsWith('-'))];
  const wanted = first === 'help' ? topic : first;
  const name = names.find((it) => it === wanted);
  if (wanted !== name) throw new UsageError(`There is no command “${wanted ?? ''}”. Use one of: ${names.join(', ')}.`);

  const command = name && commands[name];
  const parser = parserFor(command);
  const { operands, unknown } = parser.parseOptions(words);
  if (first === 'help' || parser.getOptionValue('help')) return { kind: 'help', name };
  if (parser.getOptionValue('version')) return { kind: 'version' };

  const [stray] = unknown[0]?.split('=') ?? [];
  if (stray !== undefined) {
    const isFlag = parser.options.some(({ long }) => long === stray);
    throw new UsageError(isFlag ? `${stray} takes no value.` : `There is no option ${stray}.`, name);
  }
  const args: CommonArgs & Record<string, unknown> = { operands: operands.slice(1) };
  for (const [key, option] of Object.entries({ ...command?.options, ...COMMON_OPTIONS })) {
    const given: unknown = parser.getOptionValue(new ParserOption(`--${key}`).attributeName());
    const read = (it: unknown): unknown => valueOf(`--${key}`, option, typeof it === 'string' ? it : '', name);
    if (given !== undefined) args[key] = Array.isArray(given) ? given.map(read) : read(given);
  }
  if (!name || !command) throw new UsageError(`Name a command: ${names.join(', ')}.`);
  const extra = args.operands[command.maxOperands];
  if (extra !== undefined) throw new UsageError(`“${extra}” is one argument too many.`, name);
  return { kind: 'run', name, args };
}

function valueOf(flag: string, option: Option, text: string, command: string | undefined): true | string | number {
  if (option.type === 'flag') return true;
  const { wants, read } = READERS[option.type === 'texts' ? 'text' : option.type];
  const value = read(text);
  if (value === undefined) throw new UsageError(`${flag} needs ${wants}${text && `, not “${text}”`}.`, command);
  if (option.max && Number(value) > option.max) throw new UsageError(`${flag} can be at most ${option.max}.`, command);
  return value;
}
