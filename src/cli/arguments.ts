import { parseArgs } from 'node:util';
import type { Host } from './host';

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
  usd: {
    wants: 'an amount in dollars above 0, such as 2.50',
    read: (text: string) => Number(/^\$?(\d{0,9}(?:\.\d+)?)$/.exec(text)?.[1]) || undefined,
  },
};

export type Option = { help: string; short?: string } & (
  { type: 'flag' } | { type: keyof typeof READERS; placeholder: string; max?: number }
);
export type Options = Record<string, Option>;

type Values<Given extends Options> = {
  [Name in keyof Given]?: { flag: true; text: string; count: number; usd: number }[Given[Name]['type']];
};

export const COMMON_OPTIONS = {
  'project-dir': { type: 'text', placeholder: 'DIR', help: 'Work in DIR, not in the current folder' },
  'env-file': { type: 'text', placeholder: 'FILE', help: 'Read keys and addresses from FILE' },
  help: { type: 'flag', short: 'h', help: 'Show this help' },
  version: { type: 'flag', short: 'v', help: 'Show the version' },
} as const satisfies Options;

export type CommonArgs = Values<typeof COMMON_OPTIONS> & { operands: string[] };
export type Args<Given extends Options> = Values<Given> & CommonArgs;
export type Outcome = 'done' | 'unfinished';

export interface Command<Given extends Options = Options> {
  summary: string;
  /** Each way to call it, after its name. */
  usage: string[];
  description: string;
  maxOperands: number;
  options: Given;
  load(): Promise<(args: Args<Given>, host: Host) => Promise<Outcome>>;
}

/** A command as the table holds it. Its own options were checked against its code where it was defined. */
export type AnyCommand = Omit<Command, 'load'> & {
  load(): Promise<(args: CommonArgs, host: Host) => Promise<Outcome>>;
};

export function defineCommand<Given extends Options>(command: Command<Given>): AnyCommand {
  return command;
}

type Call =
  | { kind: 'help'; name: string | undefined }
  | { kind: 'version' }
  | { kind: 'run'; name: string; command: AnyCommand; args: CommonArgs };

type Token = NonNullable<ReturnType<typeof parseArgs>['tokens']>[number];

export function parseCall(words: string[], commands: Map<string, AnyCommand>): Call {
  const [name, topic] = operandsIn(tokensOf(words, COMMON_OPTIONS));
  const wanted = name === 'help' ? topic : name;
  const command = commands.get(wanted ?? '');
  if (wanted !== undefined && !command) {
    throw new UsageError(`There is no command “${wanted}”. Use one of: ${[...commands.keys()].join(', ')}.`);
  }

  const options = { ...command?.options, ...COMMON_OPTIONS };
  const tokens = tokensOf(words, options);
  const has = (flag: string): boolean => tokens.some((token) => token.kind === 'option' && token.name === flag);
  if (name === 'help' || has('help')) return { kind: 'help', name: wanted };
  if (has('version')) return { kind: 'version' };

  const values = valuesIn(tokens, options, name);
  if (name === undefined || !command) throw new UsageError(`Name a command: ${[...commands.keys()].join(', ')}.`);
  const operands = operandsIn(tokens).slice(1);
  const extra = operands[command.maxOperands];
  if (extra !== undefined) throw new UsageError(`“${extra}” is one argument too many.`, name);
  return { kind: 'run', name, command, args: { ...values, operands } };
}

// Not strict, since its own messages speak of its API and not of this program.
function tokensOf(args: string[], options: Options): Token[] {
  const config = Object.entries(options).map(
    ([name, { type, short }]) =>
      [name, { type: type === 'flag' ? 'boolean' : 'string', ...(short && { short }) }] as const,
  );
  return parseArgs({ args, options: Object.fromEntries(config), strict: false, tokens: true }).tokens;
}

function operandsIn(tokens: Token[]): string[] {
  return tokens.flatMap((token) => (token.kind === 'positional' ? [token.value] : []));
}

function valuesIn(tokens: Token[], options: Options, command: string | undefined): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  for (const { name, rawName, value, inlineValue } of tokens.filter((token) => token.kind === 'option')) {
    const option = Object.hasOwn(options, name) ? options[name] : undefined;
    if (!option) throw new UsageError(`There is no option ${rawName}.`, command);
    if (option.type === 'flag') {
      // Otherwise --accept-edits=false would accept them.
      if (value !== undefined) throw new UsageError(`${rawName} takes no value.`, command);
      values[name] = true;
      continue;
    }
    const { wants, read } = READERS[option.type];
    const given = !inlineValue && /^--?[a-z]/i.test(value ?? '') ? undefined : value;
    values[name] = given === undefined ? undefined : read(given);
    if (values[name] === undefined) {
      throw new UsageError(`${rawName} needs ${wants}${given ? `, not “${given}”` : ''}.`, command);
    }
    if (option.max !== undefined && Number(values[name]) > option.max) {
      throw new UsageError(`${rawName} can be at most ${option.max}.`, command);
    }
  }
  return values;
}
