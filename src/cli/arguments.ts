import { parseArgs } from 'node:util';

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

type Option = { help: string; short?: string } & (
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

type Token = NonNullable<ReturnType<typeof parseArgs>['tokens']>[number];

export function parseCall<Name extends string>(words: string[], commands: Record<Name, Command>): Call<Name> {
  const names = Object.keys(commands) as Name[];
  const [first, topic] = operandsIn(tokensOf(words, COMMON_OPTIONS));
  const wanted = first === 'help' ? topic : first;
  const name = names.find((it) => it === wanted);
  if (wanted !== name) throw new UsageError(`There is no command “${wanted ?? ''}”. Use one of: ${names.join(', ')}.`);

  const command = name && commands[name];
  const options = { ...command?.options, ...COMMON_OPTIONS };
  const tokens = tokensOf(words, options);
  const has = (flag: string): boolean => tokens.some((token) => token.kind === 'option' && token.name === flag);
  if (first === 'help' || has('help')) return { kind: 'help', name };
  if (has('version')) return { kind: 'version' };

  const values = valuesIn(tokens, options, name);
  if (!name || !command) throw new UsageError(`Name a command: ${names.join(', ')}.`);
  const operands = operandsIn(tokens).slice(1);
  const extra = operands[command.maxOperands];
  if (extra !== undefined) throw new UsageError(`“${extra}” is one argument too many.`, name);
  return { kind: 'run', name, args: { ...values, operands } };
}

// Not strict, since Node's own error messages speak of its API and not of this program.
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
